-- Running out of memory, and closing the state, with work queued. The test fails if this does not
-- end, or if a sanitizer finds a leak or a use of freed memory.
-- luacheck: read globals host
local kc = require "kernelcast"
local t = require "support"

local add = kc.kernel(function(a, from) a[1] = a[1] + from[1] end)
local endless = {1, passes = 1 << 40}

t.test("memory may run out at any allocation", function()
  local function attempt()
    local stream <close> = kc.Stream()
    local x = kc.adapt("auto", {a = kc.Context("cpu", {dtype = "i64"}):zeros(2)})
    stream:copy(x.a, {1, 2})
    stream:mark(stream:execute(add, 1, x.a:slice(1, 2), {10}))
    add:execute({1, progress = function() end}, x.a, {20})
    return x.a:totable()
  end
  for allowance = 0, math.huge do
    local ok, value = host.starve(allowance, attempt)
    if ok then
      assert(allowance > 20)
      return t.same(value, {21, 12})
    end
    t.contains(value, "not enough memory")
  end
end)

t.finish()

local function queue_endless_work()
  local stream = kc.Stream()
  local event = stream:execute(add, endless, kc.array("i64", 1), {1})
  stream:copy(kc.Context("cpu"):zeros(1), 1)
  kc.Stream():mark(event)
end

-- Lua gives no finalizer to what a finalizer makes while the state closes.
local _ = setmetatable({}, {__gc = queue_endless_work})
queue_endless_work()
add:execute({1, passes = endless.passes, progress = function() os.exit(true, true) end}, {0}, {1})
error("the launch ended")
