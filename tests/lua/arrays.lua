-- Arrays outside kernels, plain tables as arrays, and memory that the host lends.
-- luacheck: read globals host
local kc = require "kernelcast"
local t = require "support"
local test, same, fails, run = t.test, t.same, t.fails, t.run

local fill = kc.kernel(function(a, x) a[kc.global_id(1)] = x end)
local copy = kc.kernel(function(from, to) to[kc.global_id(1)] = from[kc.global_id(1)] end)

test("making and indexing", function()
  local a = kc.array("f32", 2, 3)
  same({#a, #a[1], a.shape, a.type}, {2, 3, {2, 3}, "f32"})
  same(tostring(a), "kernelcast.array(f32, 2, 3)")
  a[2][3] = 1.5
  a[1]:fill(2)
  same(a:totable(), {{2.0, 2.0, 2.0}, {0.0, 0.0, 1.5}})
  same(kc.array("bool", {true, false}), {true, false})
  same(kc.array("i8", {{}, {}}).shape, {2, 0})
  local sum = 0
  for i, x in ipairs(kc.array("i16", {5, -6.0})) do sum = sum + i * x end
  same(sum, -7)
end)

test("rows that are asked for in any order", function()
  local a = kc.array("i32", {{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}})
  local flipped = a:transpose()
  for _, at in ipairs {{1, 1}, {1, 1}, {2, 1}, {2, 2}, {1, 2}, {2, 2}} do
    local i, j = table.unpack(at)
    same({a[i][j][2], flipped[2][j][i]}, {4 * i + 2 * j - 4, 4 * i + 2 * j - 4})
    collectgarbage()
  end
  fails(function() return kc.array("f64", 2, 2)[0] end, "index 0 is out of bounds")
end)

test("a fill reaches its view and no further", function()
  for length = 0, 9 do
    local a, expected = kc.array("i16", 2, 11), {}
    a:slice(2, 2, length + 1):fill(-2)
    for i = 1, 11 do expected[i] = i > 1 and i <= length + 1 and -2 or 0 end
    same(a, {expected, expected})
  end
end)

test("bytes", function()
  local a = kc.array("i16", 2, 2):frombytes(string.pack("i2i2i2i2", 1, -2, 0, 300))
  same(a, {{1, -2}, {0, 300}})
  same(a:transpose():tobytes(), string.pack("i2i2i2i2", 1, 0, -2, 300))
  a:pick(2, 1):frombytes(string.pack("i2i2", 7, 8))
  same(a, {{7, -2}, {8, 300}})
  same(kc.adapt(t.unit, kc.array("u8", 3)):frombytes("a\0c"):tobytes(), "a\0c")
  same(kc.array("f64", 0):frombytes(""):tobytes(), "")
  fails(function() a:frombytes("abc") end, "takes 8 bytes, but the string has 3")
  fails(function() a:frombytes(12345678) end, "string expected")
end)

test("a shared row is found among many", function()
  local rows = {}
  for i = 1, 5000 do rows[i] = {i, i} end
  local clear = kc.kernel(function(m) m[kc.global_id(1)][1] = 0 end)
  run(clear, #rows, rows)
  rows[4321] = rows[17]
  fails(function() clear:execute(#rows, rows) end, "one table is in both")
end)

test("a row keeps its array alive", function()
  local row = kc.array("i64", {{{1, 2}}, {{3, 4}}})[2][1]
  collectgarbage()
  same(row, {3, 4})
end)

test("a large integer is rounded once", function()
  local here, there, x = kc.array("f32", 1), kc.array("f32", 1), (1 << 60) + (1 << 36) + 1
  here[1] = x
  run(fill, 1, there, x)
  same({here[1], there[1]}, {2 ^ 60 + 2 ^ 37, 2 ^ 60 + 2 ^ 37})
end)

test("pairs gives an array's items in order", function()
  local seen = {}
  for i, x in pairs(kc.array("bool", {false, true})) do seen[#seen + 1] = {i, x} end
  same(seen, {{1, false}, {2, true}})
end)

test("an empty table as an output says what to do", function()
  fails(function() run(fill, 1, {}, 0) end, "index 1 ", "cannot grow a table")
end)

test("a kernel cannot assign to a whole row", function()
  fails(function() run(function(a) a[1], a[2] = a[2], a[1] end, 1, {{1}, {2}}) end, "row")
  fails(function() run(fill, 1, kc.array("i64", 2, 2), 5) end, "row")
end)

test("a table's own field may be called shape", function()
  local m = {1, 2, shape = {7}}
  run(function(a) a[1] = a.shape[1] end, 1, m)
  same(m, {7, 2})
end)

test("the host stores what a kernel would", function()
  local whole = {0, -1, 127, 128, 65536, -40000, 1 << 31, math.mininteger, math.maxinteger}
  local real = {0.0, -0.0, 0.1, -1 / 3, 65504.0, 65519.9, 65520.0, 2049.0, 2051.0, 257.0, 6e-8,
    2.0 ^ -25, 6.1e-5, 1e-40, 3.4e38, 1e300, -math.huge, 0 / 0, 1 + 2 ^ -11 + 2 ^ -40,
    1 + 2 ^ -8 + 2 ^ -40}
  for name in ("i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64"):gmatch("%w+") do
    local values = name:find("f") and real or whole
    local here, there = kc.array(name, #values), kc.array(name, #values)
    for i, x in ipairs(values) do here[i] = x end
    run(copy, #values, values, there)
    same(here, there)
    local loaded = kc.array(name:find("f") and "f64" or "i64", #values)
    run(copy, #values, here, loaded)
    same(here, loaded)
  end
end)

test("misuse of an array", function()
  local a, m = kc.array("i32", 2), kc.array("f64", 2, 2)
  fails(function() return a[0] end, "arrays.lua:", "index 0 is out of bounds")
  fails(function() a[3] = 1 end, "index 3", "extent 2")
  fails(function() return a[1.5] end, "must be an integer")
  fails(function() a[1] = 0.5 end, "no integer representation")
  fails(function() a[1] = "1" end, "not a number")
  fails(function() m[1] = {1, 2} end, "whole row")
  fails(function() a.fill({}, 1) end, "kernelcast.array expected")
  fails(function() kc.array("float", 1) end, "unknown type 'float'", "f32")
  fails(function() kc.array("f64") end, "extents")
  fails(function() kc.array("f64", -1) end, "negative")
  fails(function() kc.array("f64", 1 << 40, 1 << 40) end, "too large")
  fails(function() kc.array("u8", {1, 256}) end, "values[2] (256) is out of range")
  fails(function() kc.array("f64", {{1, 2}, {3}}) end, "values[2] must be a table of 2")
  local loop = {}
  loop[1] = loop
  fails(function() kc.array("f64", loop) end, "at most 6 dimensions")
end)

test("a table of integers stays so unless it is given floats", function()
  local a = {0, 0, 7}
  run(fill, 2, a, math.maxinteger)
  same(a, {math.maxinteger, math.maxinteger, 7})
  a = {0, 0, 7}
  run(fill, 2, a, 0.5)
  same(a, {0.5, 0.5, 7})
  a = {0, 0}
  run(fill, 1, a, 0.0)
  same(a, {0.0, 0})
  a = {false, false}
  run(fill, 1, a, true)
  same(a, {true, false})
end)

test("floats reach a table through rows, helpers, atomics and other tables", function()
  local function halve(row) row[1] = row[1] / 2 end
  local m, total, chained = {{1, 2}, {3, 4}}, {0}, {0}
  local row = m[2]
  run(function(a, sum, next_one)
    halve(a[2])
    kc.atomic_add(sum, 1, 0.25)
    next_one[1] = a[2][1]
  end, 1, m, total, chained)
  same({m, total, chained}, {{{1, 2}, {1.5, 4}}, {0.25}, {1.5}})
  assert(m[2] == row)
  local twice = {1, 0}
  run(function(x, y) x[1] = 0.5; y[2] = y[1] end, 1, twice, twice)
  same(twice, {0.5, 0.5})
end)

test("nothing is lost silently", function()
  local large = (1 << 53) + 1
  fails(function() copy:execute(1, {large, 0.5}, {0}) end, "from[1] (9007199254740993)", "exactly")
  fails(function() fill:execute(1, {0, large}, 0.5) end, "a[2]", "exactly")
  fails(function() copy:execute(1, {1, nil, 3}, {0}) end, "from[2] (nil) is not a number")
  fails(function() copy:execute(1, {nil, 2}, {0}) end, "from[1] (nil)")
  fails(function() copy:execute(1, {1, "2"}, {0}) end, "from[2] (string)")
  fails(function() fill:execute(1, {}, 1) end, "index 1", "extent 0")
  fails(function() fill:execute(1, kc.array("i32", 1), 0.5) end, "no integer representation")
  local row = {0, 0}
  local corner = kc.kernel(function(m, v) m[1][1] = v[1] end)
  fails(function() corner:execute(1, {row, row}, {1}) end, "one table is in both 'm' and 'm'")
  fails(function() corner:execute(1, {row}, row) end, "one table is in both 'm' and 'v'")
  local out = {0}
  run(function(m, o) o[1] = #m + m[2][1] end, 1, {row, row}, out)
  same(out, {2})
end)

test("a failed launch leaves tables as they were", function()
  local a = {1, 2}
  fails(function() fill:execute(3, a, 9) end, "index 3")
  same(a, {1, 2})
end)

test("lent memory, with any strides", function()
  local matrix = kc.array("i32", {{1, 2, 3}, {4, 5, 6}})
  local column = host.lend(matrix, host.i32, 4, false, 2, 12)
  run(fill, 2, column, 0)
  same(matrix, {{1, 0, 3}, {4, 0, 6}})
  same(host.lend(matrix, host.i32, 20, false, 3, -4, 2, -12), {{6, 3}, {0, 0}, {4, 1}})
  local bytes = kc.array("u8", 9)
  local unaligned = host.lend(bytes, host.f64, 1, false, 1, 8)
  unaligned[1] = 1.5
  same(string.unpack("d", string.char(table.unpack(bytes:totable())), 2), 1.5)
  same(host.lend(nil, host.f32, 0, false, 2, 0, 0, 4), {{}, {}})
  same(matrix[2][3], 6)
end)

test("read-only, malformed and revoked loans", function()
  local memory = kc.array("i64", {{1, 2}})
  local constant = host.lend(memory, host.i64, 0, true, 2, 8)
  fails(function() constant[1] = 0 end, "read-only")
  fails(function() fill:execute(1, constant, 0) end, "writes to 'a'", "read-only")
  fails(function() host.lend(memory, 99, 0, false, 1, 8) end, "its type")
  fails(function() host.lend(memory, host.i64, 0, false) end, "its rank")
  fails(function() host.lend(memory, host.i64, 0, false, -1, 8) end, "negative")
  fails(function() host.lend(nil, host.i64, 0, false, 1, 8) end, "NULL")
  local lent = host.lend(memory, host.i64, 0, false, 1, 16, 2, 8)
  local row = lent[1]
  run(fill, 2, row, 3)
  same({host.revoke(lent), host.revoke(memory), host.revoke(5)}, {true, false, false})
  fails(function() return row[1] end, "taken back")
  fails(function() lent:totable() end, "taken back")
  fails(function() fill:execute(2, row, 4) end, "taken back")
  same(memory, {{3, 3}})
end)

t.finish()
