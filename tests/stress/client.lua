-- The Lua interface's side of interface.h. Each function raises its failure; a wrong result exits.
local kc = require "kernelcast"
local client = {}

local function check(held)
  if not held then
    io.stderr:write(debug.traceback("a wrong result"), "\n")
    os.exit(3)
  end
end

local function increment(a)
  local i = kc.global_id(1)
  a[i] = a[i] + 1
end

local kernel

function client.renew()
  kernel = kc.kernel(increment)
end

function client.launch(items)
  local a = kc.array("i32", items)
  kernel:execute(items, a)
  check(a[1] == 1 and a[items // 2 + 1] == 1 and a[items] == 1)
end

function client.collect()
  collectgarbage()
  collectgarbage()
end

function client.spin(started)
  kc.kernel(function(a)
    while true do kc.atomic_store(a, 1, 1) end
  end):execute(1, started)
end

local settings = {factor = 2}

local function scaled(x)
  return settings.factor * math.abs(x)
end

local function cooperate(out)
  local shared, me = kc.local_array(4, "i64"), kc.local_id(1)
  shared[me] = me
  kc.barrier()
  for _, step in ipairs {1, 2} do out[me] = out[me] + step * scaled(shared[5 - me]) end
end

function client.tour()
  local out, cooperating = {0, 0, 0, 0}, kc.kernel(cooperate)
  cooperating:execute({4, group = {4}}, out)
  check(out[1] == 24 and out[4] == 6)

  local large = kc.Context(nil, {dtype = "i32"}):zeros(1 << 19)
  local loaded = kc.load(kc.kernel(increment):bytecode(large))
  local stream <close> = kc.Stream()
  stream:copy(large:slice(1, 1, 2), {5, 6})
  stream:execute(loaded, #large, large):wait()
  check(large[2] == 7 and kc.adapt("cpu", large)[#large] == 1)
end

return client
