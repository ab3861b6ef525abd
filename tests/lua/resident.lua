-- Arrays on the unit under test: their elements and views, adapt and unit_of, and contexts.
-- luacheck: read globals host
local kc = require "kernelcast"
local t = require "support"
local test, same, fails, run = t.test, t.same, t.fails, t.run

local context = kc.Context(t.unit, {dtype = "i32"})
local home = kc.unit_of(context:zeros(1))
local on_device = t.unit == "opencl"

local function resident(values)
  return context:empty(kc.array("i32", values).shape):assign(values)
end

local add = kc.kernel(function(a, x)
  local i = kc.global_id(1)
  a[i] = a[i] + x
end)

test("an array on a unit is used like any other", function()
  same(home, on_device and context.unit or "cpu")
  local a = context:zeros(2, 3)
  same({#a, #a[1], a.shape, a.type}, {2, 3, {2, 3}, "i32"})
  same(tostring(a), "kernelcast.array(i32, 2, 3) on " .. home)
  a[2][3] = -5
  assert(rawequal(a:fill(0), a))
  a[1]:fill(7)
  a[2][1] = (1 << 32) + 4
  same({a:totable(), a[2][1], a[3]}, {{{7, 7, 7}, {4, 0, 0}}, 4, nil})
  local seen = {}
  for i, x in ipairs(a[2]) do seen[i] = x end
  same(seen, {4, 0, 0})
  same({context:zeros(2, 0), context:zeros(0):assign {}, context:zeros(0, 2):fill(1)},
    {{{}, {}}, {}, {}})
  fails(function() return a[1][5] end, "resident.lua:", "index 5 is out of bounds")
  fails(function() a[1][1] = 0.5 end, "no integer representation")
  fails(function() a[1] = {1, 2, 3} end, "whole row", "assign")
end)

test("elements of every type", function()
  for name in ("bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64"):gmatch("%w+") do
    local here, there = kc.array(name, 3), kc.Context(t.unit, {dtype = name}):zeros(3)
    local x = name == "bool" or name:find("f") and -0.1 or -3
    here[2], there[2] = x, x
    same({there[2], there}, {here[2], here})
  end
end)

test("whole arrays are assigned", function()
  local a, ordinary = resident {{1, 2}, {3, 4}}, kc.array("i32", 2, 2)
  same(ordinary:assign(a), {{1, 2}, {3, 4}})
  same(context:empty(2, 2):assign(a:transpose()), {{1, 3}, {2, 4}})
  same(a:assign(a:slice(1, 2, 1, -1)), {{3, 4}, {1, 2}})
  same(a:assign(ordinary), {{1, 2}, {3, 4}})
  fails(function() a:assign {1, 2} end, "a table of 2 to an array of 2 x 2")
  fails(function() a:assign {{5, 6}, {7}} end, "values[2] must be a table of 2")
  fails(function() a:assign {{5, 6}, {7, 0.5}} end, "values[2][2] (0.5)")
  fails(function() a:assign(kc.array("f64", 2, 2)) end, "resident.lua:", "f64", "i32")
  fails(function() a:assign(ordinary[1]) end, "resident.lua:")
  fails(function() a:assign("x") end, "not a number")
  fails(function() host.lend(ordinary, host.i32, 0, true, 1, 4):assign {1} end, "read-only")
  same(a, {{1, 2}, {3, 4}})
end)

test("a slice has the elements that a for loop would visit", function()
  local values = {1, 2, 3, 4, 5}
  for _, a in ipairs {resident(values), kc.array("i32", values)} do
    for _, step in ipairs {1, 2, -1, -3, math.maxinteger, math.mininteger} do
      for first = 1, 5, 2 do
        for last = 1, 5 do
          local expected = {}
          for i = first, last, step do expected[#expected + 1] = i end
          same(a:slice(1, first, last, step), expected)
        end
      end
    end
    same({a:slice(1, 4), a:slice(1, nil, nil, -2), a:slice(1, 6)}, {{4, 5}, {5, 3, 1}, {}})
    fails(function() a:slice(1, 0, 2) end, "index 0", "dimension 1", "extent 5")
    fails(function() a:slice(1, 2, 6) end, "index 6")
    fails(function() a:slice(2, 1, 1) end, "no dimension 2")
    fails(function() a:slice(1, 1, 2, 0) end, "step")
    fails(function() a:pick(1, 1) end, "several dimensions")
  end
end)

test("views share their elements, and keep them alive", function()
  local values = {{{1, 2, 3}, {4, 5, 6}}}
  for _, make in ipairs {resident, function() return kc.array("i32", values) end} do
    local cube = make(values)
    same({cube:transpose().shape, cube:transpose(2, 3, 1).shape}, {{3, 2, 1}, {2, 3, 1}})
    fails(function() cube:transpose(1, 1, 2) end, "each of the array's 3 dimensions once")
    fails(function() cube:transpose(2, 1) end, "each of the array's 3 dimensions once")
    fails(function() cube:pick(3, 4) end, "index 4", "dimension 3")
    cube = cube[1]:transpose()
    collectgarbage()
    run(add, 3, cube:pick(2, 2), 10)
    cube:slice(1, 2, 3):pick(2, 1):fill(0)
    same(cube, {{1, 14}, {0, 15}, {0, 16}})
  end
end)

test("a chain of launches moves nothing, and the report says so", function()
  local a = resident {1, 2, 3}
  local state = {a = a}
  local double = kc.kernel(function() a[kc.global_id(1)] = 2 * state.a[kc.global_id(1)] end)
  for _, report in ipairs {add:execute({3, passes = 2}, a, 1), double:execute(3)} do
    t.check_unit(report)
    same({report.bytes_to_device, report.bytes_to_host}, {0, 0})
    assert(report.run_time > 0 and report.compile_time >= 0 and report.transfer_time >= 0)
  end
  same(a, {6, 8, 10})
  -- Even a device that shares the host's memory needs a copy of an input that is not aligned.
  local report = kc.kernel(function(from) a[1] = a[1] + from[1] end)
    :execute(1, kc.array("i32", 4):slice(1, 2))
  same({report.bytes_to_device, report.bytes_to_host}, {on_device and 12 or 0, 0})
  add:execute({3, unit = "check"}, a, 1)
  same({a, kc.unit_of(a)}, {{7, 9, 11}, home})
  fails(function() add:execute(4, a, 1) end, "index 4", "'a'")
end)

test("the host is given no pointer to an array on a unit", function()
  fails(function() host.lend(resident {1}, host.i32, 0, false, 1, 4) end, "not an array")
end)

-- On the host, only an array whose home is "auto" is anywhere else than an ordinary one.
local away = on_device and t.unit or "auto"

test("adapt keeps the form of a value", function()
  local a, constants, class = kc.array("f32", {1, 2}), {1, 2, {3}}, {}
  local x = setmetatable({a, n = 3, inner = {a = a}, constants = constants, [a] = "key"}, class)
  x.twice, x.inner.outer = x.inner, x
  local y = kc.adapt(away, x)
  assert(y ~= x and y[1] ~= a and x[1] == a and x.inner.a == a)
  assert(y.inner.a == y[1] and y.twice == y.inner and y.inner.outer == y and y[y[1]] == "key")
  assert(y.constants == constants and y.n == 3 and getmetatable(y) == class)
  same({y[1], y[1].type, kc.unit_of(y)}, {{1.0, 2.0}, "f32", home})
  assert(kc.adapt(away, y) == y and kc.adapt("cpu", x) == x and kc.adapt("vm", a) == a)
  y[1][1] = 5
  local back = kc.adapt("cpu", y).inner.a
  same({a, back, tostring(back)}, {{1.0, 2.0}, {5.0, 2.0}, "kernelcast.array(f32, 2)"})
  same({kc.adapt(away, 1), kc.adapt(away, nil), kc.adapt(away, a:slice(1, 2))}, {1, nil, {2.0}})
  fails(function() kc.adapt("gpu", {}) end, "resident.lua:", "unknown unit 'gpu'")
  fails(function() kc.adapt(a, away) end, "name of a unit")
  fails(function() kc.adapt(away) end, "value expected")
end)

test("adapt follows a list of any depth", function()
  local list = {a = kc.array("i8", {9})}
  for _ = 1, 20000 do list = {rest = list} end
  list = kc.adapt(away, list)
  same(kc.unit_of(list), home)
  while list.rest do list = list.rest end
  t.contains(tostring(list.a), " on ")
end)

test("unit_of", function()
  local a, loop = resident {1}, {{1, 2}, "text", print}
  loop.loop = loop
  same({kc.unit_of(nil), kc.unit_of(1), kc.unit_of(loop)},
    {"independent", "independent", "independent"})
  same({kc.unit_of {loop, {a}}, kc.unit_of(kc.array("u8", 1))}, {home, "cpu"})
  same(kc.unit_of {a, kc.array("u8", 1)}, on_device and "mixed" or "cpu")
  local free = kc.adapt("auto", a)
  same(kc.unit_of(free), "cpu")
  run(add, 1, free, 1)
  same({kc.unit_of {free, a}, free}, {home, {2}})
end)

test("units", function()
  local found
  for _, unit in ipairs(kc.units()) do
    found = unit.name == (on_device and home or t.unit) and unit or found
  end
  assert(found.available and #found.model > 0 and (found.kind == "cpu") ~= found.gpu)
  assert(0 < found.free_memory and found.free_memory <= found.total_memory)
  same(kc.unit_of(kc.Context(found):zeros(1)), home)
end)

test("a context draws one stream on every unit", function()
  local here, there = kc.Context("vm", {seed = 7}), kc.Context(t.unit, {seed = 7})
  local expected = here:rand(6):totable()
  local first = there:rand {2, 2}
  same({first.type, kc.unit_of(first), there.counter, there.seed}, {"f64", home, 4, 7})
  same({first[1], first[2], there:rand(2)},
    {{expected[1], expected[2]}, {expected[3], expected[4]}, {expected[5], expected[6]}})
  there.counter = 1
  same(there:rand(first:pick(2, 1)), {expected[2], expected[3]})
  local inside = kc.array("f64", 6)
  kc.kernel(function(out) out[kc.global_id(1)] = kc.random(7, kc.global_id(1)) end, {unit = "vm"})
    :execute(6, inside)
  same(inside, expected)
end)

-- The bounds are five standard errors.
test("each distribution has its mean and variance", function()
  local random, n = kc.Context(t.unit, {dtype = "f32", seed = 1}), 20000
  for name, moments in pairs {rand = {0.5, 1 / 12}, randn = {0, 1}, randexp = {1, 1}} do
    local mean, variance, sum, squares = moments[1], moments[2], 0, 0
    random.counter = 0
    for _, x in ipairs(random[name](random, n):totable()) do
      sum, squares = sum + x, squares + (x - mean) ^ 2
    end
    assert(math.abs(sum / n - mean) < 5 * math.sqrt(variance / n), name)
    assert(math.abs(squares / n / variance - 1) < 5 * math.sqrt(8 / n), name)
  end
end)

test("misuse of a context", function()
  assert(kc.Context().seed ~= kc.Context().seed)
  same({kc.Context("cpu", {seed = -1}).seed, context.dtype}, {-1, "i32"})
  same(tostring(kc.Context("cpu")), "kernelcast.context(cpu, f64)")
  fails(function() kc.Context("gpu") end, "resident.lua:", "unknown unit 'gpu'")
  fails(function() kc.Context {seed = 1} end, "name of a unit")
  fails(function() kc.Context("cpu", {type = "f32"}) end, "option 'type'", "dtype")
  fails(function() kc.Context("cpu", {dtype = "float"}) end, "unknown type 'float'")
  fails(function() kc.Context("cpu", {seed = 0.5}) end, "the seed takes integers")
  fails(function() context.seed = 1 end, "only a context's counter")
  fails(function() context:rand(1) end, "resident.lua:", "i32")
  fails(function() context:zeros() end, "extents")
  fails(function() context:zeros {2, -1} end, "negative")
  fails(function() context:zeros(1 << 40, 1 << 40) end, "too large")
  fails(function() context:zeros(1 << 56) end, "resident.lua:")
  fails(function() context.zeros(1) end, "kernelcast.context expected")
end)

test("the collector feels an array's size", function()
  local ballast = kc.array("u8", 4 << 20) -- so that Lua's own pace would not collect
  for _, mode in ipairs {"generational", "incremental"} do
    collectgarbage(mode)
    collectgarbage()
    local alive, most = setmetatable({}, {__mode = "k"}), 0
    for _ = 1, 16 do
      alive[context:empty(1 << 20)] = true
      local count = 0
      for _ in pairs(alive) do count = count + 1 end
      most = math.max(most, count)
    end
    assert(most <= 8, mode)
  end
  same(#ballast, 4 << 20)
end)

test("a finalizer that outlives an array meets an error", function()
  local late
  do
    local holder = setmetatable({}, {__gc = function(self) late = self end})
    holder.row, holder.context = resident({{1}})[1], kc.Context("cpu")
  end
  collectgarbage()
  fails(function() return late.row[1] end, "the array has been collected")
  fails(function() add:execute(1, late.row, 1) end, "the array has been collected")
  fails(function() late.context:zeros(1) end, "the context has been collected")
end)

t.finish()
