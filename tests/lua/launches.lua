-- Launching: what is current at each launch, what recompiles, options, and inspection.
-- luacheck: read globals host, globals G helper
local kc = require "kernelcast"
local t = require "support"
local test, same, fails, run = t.test, t.same, t.fails, t.run

local function result(kernel, ...)
  local out = {0}
  run(kernel, 1, out, ...)
  return out[1]
end

-- Each compile asks once for `probe.count`, and so does each variant that a launch tries. A compile
-- asks from inside a second C function, where a launch asks directly.
local function count_compiles()
  local counter = {compiles = 0}
  return counter, setmetatable({}, {__index = function()
    if debug.getinfo(3, "S").what == "C" then counter.compiles = counter.compiles + 1 end
    return 0
  end})
end

test("globals, upvalues and fields are those of each launch", function()
  local scale, cfg, taps = 1, {dt = 100}, {1000}
  local kernel = kc.kernel(function(out) out[1] = G * scale + cfg.dt + taps[#taps] end)
  G = 5
  same(result(kernel), 1105)
  G = 10
  same(result(kernel), 1110)
  scale, cfg.dt, taps[2] = 2, 200, 2000
  same(result(kernel), 2220)
  cfg = {dt = 0.5}
  same(result(kernel), 2020.5)
end)

test("helpers are those of each launch", function()
  local kernel = kc.kernel(function(out) out[1] = helper(-3) end)
  function helper(x) return x * 2 end
  same(result(kernel), -6)
  function helper(x) return x * 3 end
  same(result(kernel), -9)
  helper = math.abs
  same(result(kernel), 3)
end)

test("only a new type or a pinned value compiles again", function()
  local counter, probe = count_compiles()
  local size = 2
  local function adder(n) return function(x) return x + n end end
  local kernel = kc.kernel(function(out, x, f, g)
    out[1] = probe.count + #kc.private(size, "i8") + f(x) * g(0)
  end)
  local out = kc.array("f64", 1)
  local function check(compiles, expected, ...)
    run(kernel, 1, out, ...)
    same({counter.compiles, out[1]}, {compiles, expected})
  end
  check(1, 6.0, 1, adder(1), adder(2))
  check(1, 37.0, 4, adder(3), adder(5))
  check(2, 5.0, 0.5, adder(1), adder(2))
  check(2, 6.0, 1, adder(1), adder(2))
  size = 3
  check(3, 7.0, 1, adder(1), adder(2))
  local both = adder(2)
  check(4, 9.0, 1, both, both)
  check(4, 13.0, 1, adder(1), adder(5))
end)

test("old variants make room for new ones", function()
  local kernel = kc.kernel(function(out, n) out[1] = #kc.private(n, "i8") end)
  for n = 1, 150 do same(result(kernel, n % 75 + 1), n % 75 + 1) end
end)

test("a metamethod may launch the same kernel, or raise", function()
  local kernel = kc.kernel(function(out, cfg) out[1] = cfg.x + 1 end)
  local nested = setmetatable({y = 0}, {__index = function() return result(kernel, {x = 5}) end})
  same({result(kernel, nested), result(kernel, nested)}, {7, 7})
  local thrown = {}
  local raising = setmetatable({}, {__index = function() error(thrown) end})
  for _, k in ipairs {kernel, kc.kernel(function(out, cfg) out[1] = cfg.x end)} do
    assert(select(2, pcall(result, k, raising)) == thrown)
  end
  same(coroutine.wrap(result)(kernel, {x = 1}), 2)
end)

test("units and reports", function()
  local kernel = kc.kernel(function(a) a[1] = 1 end, {unit = "check", name = "one"})
  same(tostring(kernel), "kernelcast.kernel(one)")
  local report = kernel:execute({1, unit = "vm"}, {0})
  same({report.unit, report.reason, report.interpreted}, {"vm", "asked for by name", 1})
  same(kernel:execute(1, {0}).unit, "check")
  local plain = kc.kernel(function() end)
  same({plain:execute({1, unit = "check"}).unit, plain:execute(1).unit}, {"check", "vm"})
  fails(function() plain:execute({1, unit = "gpu"}) end, "launches.lua:", "unknown unit 'gpu'")
  local units = kc.units()
  same({units[1].name, units[1].available, units[1].gpu, units[2].name}, {"vm", true, false, "jit"})
end)

test("the race checker", function()
  local function shift(a, safe)
    local shared, me = kc.local_array(4, "i64"), kc.local_id(1)
    shared[me] = me
    if safe then kc.barrier() end
    a[me] = shared[me % 4 + 1]
  end
  local kernel, a = kc.kernel(shift, {unit = "check"}), {0, 0, 0, 0}
  kernel:execute({4, group = 4}, a, true)
  same(a, {2, 3, 4, 1})
  local line = debug.getinfo(shift, "S").linedefined
  fails(function() kernel:execute({4, group = 4}, a, false) end, "race",
    "launches.lua:" .. line + 4)
end)

test("bad ranges and options", function()
  local kernel = kc.kernel(function() kc.barrier() end)
  for range, message in pairs {
    [1.5] = "takes integers, not 1.5", ["8"] = "not string", [-1] = "negative",
    [{}] = "from 1 to 3", [{1, 1, 1, 1}] = "from 1 to 3", [{8, groups = 4}] = "option 'groups'",
    [{8, 8, group = 4}] = "each of the range's 2 axes", [{10, group = 4}] = "does not divide",
    [{1, passes = -1}] = "passes", [{1, unit = 3}] = "must be a string",
  } do
    fails(function() kernel:execute(range) end, "launches.lua:", message)
  end
  fails(function() kernel.execute(1) end, "with a colon")
  fails(function() kernel(1) end, "k:execute(")
  fails(function() kc.kernel(print) end, "written in Lua")
  fails(function() kc.kernel(result, {fast = true}) end, "option 'fast'", "fastmath")
  fails(function() kc.global_id(1) end, "only inside a kernel")
end)

test("bytecode and OpenCL", function()
  local cfg = {bias = 1}
  local function scale(a, factor, out)
    local i = kc.global_id(1)
    out[i] = a[i] * factor + cfg.bias
  end
  local kernel, out = kc.kernel(scale), kc.array("f64", 2)
  t.contains(kernel:opencl({1}, 0.5, out), "kernel void")
  local bytes = kernel:bytecode({1}, 0.5, out)
  assert(bytes ~= kc.kernel(scale, {fastmath = true}):bytecode({1}, 0.5, out))
  local path = os.tmpname()
  assert(io.open(path, "wb")):write(bytes):close()
  local from_file = kc.load(path)
  os.remove(path)
  run(from_file, 2, {3, 4}, 0.5, out)
  same(out, {2.5, 3.0})
  same(kc.load(bytes):bytecode(), bytes)
  fails(function() kc.load(path) end, path)
  fails(function() kc.load(bytes:sub(1, -2)) end, "truncated")
end)

test("a loaded kernel takes its own types", function()
  local kernel = kc.load([[
    kernel other()
    end
    kernel add(a: u8[], step: u8, scratch: local f32[])
        $a 0  $a 0 load  $step add  store
    end
  ]], {name = "add"})
  local a = {250, 1}
  run(kernel, 1, a, 10, 4)
  same(a, {4, 1})
  fails(function() kernel:execute(1, a) end, "takes 3 arguments (a, step, scratch)")
  fails(function() kernel:execute(1, {256}, 1, 4) end, "a[1] (256) is out of range")
  fails(function() kernel:execute(1, {{1}}, 1, 4) end, "must have 1 dimension")
  fails(function() kernel:execute(1, 1, 1, 4) end, "'a' must be an array")
  fails(function() kernel:execute(1, a, a, 4) end, "'step' must be a number")
  fails(function() kernel:execute(1, kc.array("f32", 1), 1, 4) end, "f32")
end)

test("memory may run out at any allocation", function()
  local cfg = {dt = 0.5}
  local function attempt()
    local out = {0, 0}
    local kernel = kc.kernel(function(a, o) o[1] = math.abs(a[1][1]) * cfg.dt end)
    kernel:execute(1, {{-3}}, out)
    return #kernel:bytecode({{1}}, out) > 0 and out[1]
  end
  for allowance = 0, math.huge do
    local ok, value = host.starve(allowance, attempt)
    if ok then
      assert(allowance > 20)
      return same(value, 1.5)
    end
    t.contains(value, "not enough memory")
  end
end)

t.finish()
