-- Each construct of the language, against what Lua itself makes of it.
local kc = require "kernelcast"
local t = require "support"
local test, same, agrees = t.test, t.same, t.agrees

local integers = {-7, -1, 0, 1, 2, 5, 12}
local floats = {-2.5, -1.0, -0.0, 0.0, 0.25, 1.0, 7.75}

local function pairs_of(values)
  local result = {}
  for _, a in ipairs(values) do
    for _, b in ipairs(values) do result[#result + 1] = {a, b} end
  end
  return result
end

test("every form of operand", function()
  agrees(function(x)
    return (x + 1) * 1000 - (x - 300) % 7 + x // 3 + (x & 6) + (x | 1024) + (x ~ 5) + (x >> 1)
      + (x << 2) + (3 << x) + ~x + -x + 100000000
  end, integers)
  agrees(function(x) return x / 4 + x ^ 2 + 2.0 - x * 0.5 + x // 0.5 + x % 1.5 end, floats)
  agrees(function(x)
    return (x < 1 and 1 or 0) + (x <= 1 and 2 or 0) + (x > 1 and 4 or 0) + (x >= 1.0 and 8 or 0)
      + (x == 1 and 16 or 0) + (x ~= 7.75 and 32 or 0) + (1000 < x and 64 or 0)
  end, floats)
end)

test("edge values", function()
  local edges = pairs_of {math.mininteger, -65, -64, -1, 1, 63, 64, math.maxinteger}
  agrees(function(p) return (p[1] << p[2]) ~ (p[1] >> p[2]) * 3 end, edges)
  agrees(function(p) return p[1] // p[2] + p[1] % p[2] * 3 + p[1] * p[2] end, edges)
  local specials = pairs_of {-math.huge, -3.5, -0.0, 0.0, 0.1, 1.0, math.huge, 0 / 0}
  agrees(function(p) return p[1] % p[2] end, specials)
  agrees(function(p) return p[1] // p[2] end, specials)
  agrees(function(p) return math.min(p[1], p[2]) end, specials)
  agrees(function(p) return math.max(p[1], p[2]) end, specials)
end)

test("integers and floats compare exactly", function()
  local near = {(1 << 53) - 1, 1 << 53, (1 << 53) + 1, math.maxinteger, math.mininteger}
  agrees(function(x)
    return (x == 2.0 ^ 53 and 1 or 0) + (x > 2.0 ^ 53 and 2 or 0) + (x < 2.0 ^ 63 and 4 or 0)
      + (x <= -2.0 ^ 63 and 8 or 0)
  end, near)
end)

test("truth", function()
  agrees(function(x) return x > 0 and x < 5 or x == -7 end, integers)
  agrees(function(x) return not x end, integers)
  agrees(function(x) local missing = nil; return (missing or x) and x + 1 end, integers)
  agrees(function(x) return not x end, {true, false})
end)

test("numeric for makes Lua's trips", function()
  local function trips(p)
    local count, last = 0, p[1]
    for i = p[1], p[2], p[3] do count, last = count + 1, i end
    return count * 1000 + last
  end
  local most, least = math.maxinteger, math.mininteger
  agrees(trips, {{1, 10, 3}, {10, 1, -3}, {1, 0, 1}, {0, 1, -1}, {most - 2, most, 1},
    {least + 2, least, -1}, {least, most, most}, {most, least, least}, {5, 5, -9}})
  agrees(trips, {{0, 1, 0.1}, {1, 0, -0.1}, {0.1, 0.3, 0.1}, {1.0, 0.5, 1}, {0.5, 2, 0.25}})
  agrees(function(limit)
    local sum = 0
    for i = 1, limit do sum = sum + i end
    for i = 3, limit, -1 do sum = sum + 100 * i end
    return sum
  end, {-2.5, 0.5, 1.0, 3.99})
  agrees(function(x)
    local sum = 0
    for i = 1, 3 do i = i * x; sum = sum + i end -- luacheck: ignore
    return sum
  end, integers)
end)

test("while, repeat, break and goto", function()
  agrees(function(x)
    local steps = 0
    while true do
      if x <= 1 then break end
      x, steps = x % 2 == 0 and x // 2 or 3 * x + 1, steps + 1
    end
    repeat
      local half = steps // 2
      steps, x = half, x + 1
    until half == 0
    for i = 1, 5 do
      for j = 1, 5 do
        if j > i then goto next_row end
        if i * j == 12 then goto done end
        x = x + j
      end
      ::next_row::
    end
    ::done::
    return x
  end, integers)
  agrees(function(x) -- a loop with two ways in
    local n = 0
    if x % 2 == 0 then goto second end
    ::first::
    n = n + 1
    ::second::
    n = n * 2
    x = x - 1
    if x > 0 then goto first end
    return n
  end, integers)
end)

test("helpers, with any number of arguments and results", function()
  local function divide(a, b) return a // b, a % b end
  local function sum(a, b, c) return a + b + (c or 100) end
  local function count(...) return select("#", ...) end
  local function rotate(first, ...) local second, third = ...; return second, third, first end
  local function tail(x) return divide(x, 4) end
  agrees(function(x)
    local q, r, none = divide(x, 3)
    local a, b, c = rotate(x, 2, 3)
    return sum(divide(x, 5)) + sum(1, tail(x)) + sum((divide(x, 2)), 0) + q * r + (none or 9)
      + count(x, divide(x, 2)) + count() + a * 10 + b * 100 + c * 1000
  end, integers)
end)

if t.unit == "vm" then
  test("recursion", function()
    local is_odd
    local function is_even(n) return n == 0 or is_odd(n - 1) end
    function is_odd(n) return n ~= 0 and is_even(n - 1) end
    local function fibonacci(n)
      if n < 2 then return n end
      return fibonacci(n - 1) + fibonacci(n - 2)
    end
    agrees(fibonacci, integers)
    agrees(is_even, {0, 1, 6, 9})
    agrees(function(x)
      local function factorial(n) return n < 2 and 1 or n * factorial(n - 1) end
      return factorial(x)
    end, integers)
  end)
end

test("functions inside a kernel", function()
  local scale = 3
  local function twice(f, x) return f(f(x)) end
  agrees(function(x)
    local bias = 1
    local function shift(y) return y * scale + bias end
    local first = shift(x)
    bias = 10
    local function outer(y) return twice(function(z) return z + bias + y * scale end, x) end
    return first + twice(shift, x) + outer(2)
  end, integers)
end)

test("tables made in a kernel", function()
  local function vector(x, y) return {x = x, y = y} end
  local function two(x) return x, x + 1 end
  agrees(function(x)
    local list, v = {x, 2 * x, two(x)}, vector(x, x > 0 and 1 or 2)
    local nested = {inner = {1, x}, weight = 2, other = vector(3, 4)}
    local sum = #list + v.x * v.y + list[x % 4 + 1] + nested.inner[2] * nested.other.y
    for i, item in ipairs(list) do sum = sum + i * item end
    local a, b = table.unpack(list)
    return sum + a - b
  end, integers)
  local items = {}
  for i = 1, 120 do items[i] = i * i end
  agrees(load("local t = {" .. table.concat(items, ",") .. "} return t[... + 60]"), integers)
end)

test("tables from outside", function()
  local taps, grid, jagged = {0.25, 0.5, 0.25}, {{1, 2}, {3, 4}}, {{1}, {2, 3}}
  local cfg = {dt = 0.5, limits = {low = -1}, points = {{x = 1}, {x = 5}}}
  cfg.mode, cfg.empty = "fast", {}
  local Body = {}
  Body.__index = Body
  function Body:energy(v) return self.mass * v * v end
  local body = setmetatable({mass = 2}, Body)
  agrees(function(x)
    local sum = cfg.dt * cfg.limits.low + (cfg.absent or 4) + (cfg.empty.absent or 1)
    for i, tap in ipairs(taps) do sum = sum + tap * i end
    sum = sum + cfg.points[#cfg.points].x
    if cfg.mode == "fast" then sum = sum + 1 end
    return sum + grid[x % 2 + 1][#grid[1]] + jagged[2][2] + body:energy(x)
  end, integers)
end)

test("exact maths", function()
  local floor = math.floor
  agrees(function(x) return floor(x) * 100 + math.ceil(x) end, floats)
  agrees(function(x) return math.sqrt(math.abs(x)) + math.fmod(x, 2) + math.pi end, floats)
  agrees(function(x) local whole, part = math.modf(x); return whole * 10 + part end, floats)
  agrees(function(x)
    return math.abs(x) + math.fmod(x, 3) + math.max(x, 1, 3) + math.min(x, 0) + floor(x)
      + math.tointeger(x * 2.0) + (math.ult(x, 3) and 100 or 0) + (math.maxinteger + x)
      + (math.type(x) == "integer" and 7 or 0) + (type(x) == "number" and 1 or 0) + (x * 2.0 | 1)
  end, integers)
end)

test("the maths library is within a few ulps of Lua's", function()
  local function all(x, out)
    out[1], out[2], out[3], out[4] = math.sin(x), math.cos(x), math.tan(x), math.exp(x)
    out[5], out[6], out[7], out[8] = math.asin(x), math.acos(x), math.atan(x), math.atan(x, -2)
    out[9], out[10], out[11], out[12] = math.log(x), math.log(x, 2), math.log(x, 10), math.log(x, 3)
    out[13], out[14], out[15], out[16] = math.deg(x), math.rad(x), x ^ 1.7, 2 ^ -3
  end
  local expected, out = {}, kc.array("f64", 16)
  all(0.3, expected)
  t.run(all, 1, 0.3, out)
  for i = 1, #out do assert(math.abs(out[i] / expected[i] - 1) < 1e-15, i) end
end)

test("elements are read as Lua's own numbers", function()
  local out = {0, 0, 0, 0}
  t.run(function(small, wide, single, o)
    o[1], o[2], o[3], o[4] = small[1] * small[1], wide[1] + 1, -wide[1] // 2, single[1] / 3
  end, 1, kc.array("u8", {200}), kc.array("u32", {0xffffffff}), kc.array("f32", {1}), out)
  same(out, {40000.0, 4294967296.0, -2147483648.0, 1 / 3})
end)

test("stripped functions", function()
  local stripped = load(string.dump(function(x)
    local p = {a = x, b = 2, c = 3}
    return math.abs(p.a) * p.b + p.c
  end, true))
  agrees(stripped, integers)
end)

test("long functions keep their lines", function()
  local source = "local a = ...\n" .. ("a[1] = a[1] + 1\n"):rep(200) .. ("\n"):rep(300)
  t.fails(function() t.run(load(source .. "a[2] = 0", "=long"), 1, {0}) end, "long:502:")
end)

test("a list may have items outside its length", function()
  agrees(function(list) return (list[0] or 7) + (list[9] or 70) end, {{"a", [0] = 1, [9] = 20}})
end)

test("a row with __len is not measured without it", function()
  local rows = {setmetatable({1}, {__len = function() return 9 end})}
  t.fails(function() t.run(function(a) a[1] = #rows[1] end, 1, {0}) end, "length")
end)

-- The differences from plain Lua.

test("== and ipairs ignore metamethods", function()
  local class = {__eq = function() return true end, __index = {1, 2, 3}}
  local p, q, list = setmetatable({}, class), setmetatable({}, class), setmetatable({1}, class)
  local out = {0, 0}
  t.run(function(o)
    o[1] = p == q and 1 or -1
    for i in ipairs(list) do o[2] = i end
  end, 1, out)
  same(out, {-1, 1})
end)

test("a table's element keeps its type if a store leaves it equal", function()
  local out = {0, 2}
  t.run(function(o) o[1], o[2] = o[1] / 2, o[2] / 2 end, 1, out)
  same(out, {0, 1.0})
end)

test("a variable that may hold an integer or a float is a float", function()
  local out = {0, 0}
  t.run(function(o)
    local i, x = kc.global_id(1), 1
    if i == 2 then x = 0.5 end
    o[i] = x
  end, 2, out)
  same(out, {1.0, 0.5})
end)

test("an index past the end is an error, and not nil", function()
  t.fails(function() t.run(function(a) a[1] = a[3] or 0 end, 1, {1, 2}) end, "index 3")
end)

test("stores to narrow integers wrap", function()
  local out = kc.array("u8", 1)
  t.run(function(o, x) o[1] = x end, 1, out, 257)
  same(out, {1})
end)

t.finish()
