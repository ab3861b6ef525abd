-- Inputs that other runtimes have got wrong, and work-items that cooperate.
local kc = require "kernelcast"
local t = require "support"
local test, same, run = t.test, t.same, t.run

local function sequence(n, f)
  local list = {}
  for i = 1, n do list[i] = f(i) end
  return list
end

test("each item runs once, for any size, and none goes past the end", function()
  local increment = kc.kernel(function(a)
    local i = kc.global_id(1)
    a[i] = a[i] + 1
  end)
  for _, n in ipairs {0, 4, 1, 3, 10007} do
    local a = kc.array("i32", n)
    run(increment, n, a)
    same(a, sequence(n, function() return 1 end))
  end
  local rows = kc.array("i32", 2, 4)
  t.fails(function() increment:execute(5, rows[1]) end, "cases.lua:15:", "index 5 ", "extent 4",
    "work-item 5")
  same(rows[2], {0, 0, 0, 0})
end)

test("arithmetic on run-time operands", function()
  local out = kc.array("i64", 7)
  run(function(a, o)
    local i = kc.global_id(1)
    o[1], o[2], o[3], o[4] = a[1] % a[2], a[3] // a[2], 1 << a[4], a[5] * 100
    o[5] = i - 2 < 0 and 1 or 0
    o[6] = i + #a <= #a and a[i + #a] ~= 0 and 1 or 0
    local outer = 1
    while outer <= 2 do
      local inner = 1
      while inner <= 2 do inner = inner + 1 end
      outer = outer + 1
    end
    o[7] = outer
  end, 1, kc.array("i32", {-5, 3, -10, 64, 406816880}), out)
  same(out, {1, -4, 0, 40681688000, 1, 0, 3})
end)

test("a parameter is each item's own, and ids may be large", function()
  local out = {0, 0, 0}
  run(function(o, x)
    local id = kc.global_id(1)
    if id == 1 << 31 then x = id end
    o[id - (1 << 31) + 2] = x
  end, {3, offset = (1 << 31) - 2}, out, 7)
  same(out, {7, 2147483648, 7})
end)

test("one array or table passed twice", function()
  local kernel = kc.kernel(function(x, y, out)
    x[1] = 1
    y[1] = 2
    out[1] = x[1]
  end)
  local array, list, out = kc.array("i64", 1), {0}, {0}
  run(kernel, 1, array, array, out)
  same(out, {2})
  run(kernel, 1, {0}, {0}, out)
  same(out, {1})
  run(kernel, 1, list, list, out)
  same({list, out}, {{2}, {2}})
end)

test("three dimensions", function()
  local a = kc.array("i32", 1, 2, 3)
  run(function(out)
    local i, j, k = kc.global_id(1), kc.global_id(2), kc.global_id(3)
    out[i][j][k] = 100 * i + 10 * j + k
  end, a.shape, a)
  same(a, {{{111, 112, 113}, {121, 122, 123}}})
end)

test("ids, sizes and passes", function()
  local out = kc.array("i64", 8)
  run(function(o)
    if kc.global_id(1) ~= 17 then return end
    o[1], o[2], o[3] = kc.local_id(1), kc.group_id(1), kc.lane_id()
    o[4], o[5], o[6] = kc.global_size(1), kc.group_size(1), kc.num_groups(1)
    o[7], o[8] = kc.pass_id(), o[8] + 1
  end, {12, group = 4, offset = 10, passes = 3}, out)
  same(out, {3, 2, 3, 12, 4, 3, 3, 3})
end)

test("a trap before a barrier, and then a reversal through local memory", function()
  local reverse = kc.kernel(function(a)
    local shared, me = kc.local_array(256, "i64"), kc.local_id(1)
    shared[me] = a[me]
    kc.barrier()
    a[me] = shared[kc.group_size(1) + 1 - me]
  end)
  t.fails(function() reverse:execute({32, group = 32}, kc.array("i64", 16)) end, "out of bounds")
  local a = kc.array("i64", sequence(256, function(i) return i end))
  run(reverse, {256, group = 256}, a)
  same(a, sequence(256, function(i) return 257 - i end))
end)

test("atomics", function()
  local counts, extremes = {0, 0, 0, 0}, kc.array("i32", {0, 0, 5})
  run(function(bins, e)
    local i = kc.global_id(1)
    kc.atomic_add(bins, i % 4 + 1, 1)
    kc.atomic_max(e, 1, i)
    kc.atomic_add(e, 2, 2, {order = "relaxed", scope = "device"})
    kc.atomic_cas(e, 3, 5, 6)
  end, 4096, counts, extremes)
  same({counts, extremes}, {{1024, 1024, 1024, 1024}, {4096, 8192, 6}})
end)

test("subgroups, collectives, private arrays and vectors", function()
  local function keep_left(a) return a end
  local out = kc.array("i64", 32, 6)
  run(function(o)
    local i, own = kc.global_id(1), kc.private({2, 2}, "i64")
    own[2][i % 2 + 1] = i
    local x, y = kc.vload(own[2], 1, 2)
    kc.vstore(o[i], 1, {kc.subgroup_reduce(i, "add"), kc.group_scan(i, keep_left)})
    o[i][3], o[i][4] = kc.shuffle(i * i, 3), kc.group_scan(i, "add")
    o[i][5], o[i][6] = kc.vote_any(i == 32) and 1 or 0, x - y
  end, {32, group = 32}, out)
  same(out, sequence(32, function(i)
    return {528, 1, 9, i * (i + 1) // 2, 1, i % 2 == 0 and i or -i}
  end))
end)

t.finish()
