-- What errors say, and where they point.
local kc = require "kernelcast"
local t = require "support"
local test, same, fails = t.test, t.same, t.fails

-- Launches a kernel whose third line is `body`.
local function launch(body, name)
  local text = "local kc, up, cfg = ..., 0, {dt = 1}\nreturn function(a, n)\n  " .. body .. "\nend"
  kc.kernel(assert(load(text, name))(kc)):execute(1, kc.array("i64", 2), 0)
end

for body, parts in pairs {
  ["total = 1"] = {"global 'total'", "local total"},
  ["up = 1"] = {"upvalue 'up'", "store it in an array"},
  ["local function f() return function() return n end end; local g = f(); n = 1; a[1] = g()"] =
    {"'n' cannot change"},
  ["cfg.dt = 2"] = {"cannot change a table"},
  ["a[1] = math.random()"] = {"'random' is a C function", "kc.random(seed, counter)"},
  ["a[1] = os.clock()"] = {"'clock' is a C function", "outside the kernel"},
  ["local s = 'abc'; a[1] = s:byte(1)"] = {"has no 'byte'", "array of u8"},
  ["a[1] = missing(1)"] = {"missing", "nil"},
  ["a[1] = cfg.dx + 1"] = {"nil"},
  ["a[1] = n + true"] = {"boolean"},
  ["a[1] = n > 1"] = {"boolean"},
  ["a[1] = 'a\\0b' == 'a' and 1 or 0"] = {"zero byte"},
  ["a[1] = cfg['dt\\0']"] = {"zero byte"},
  ["a[1] = ('a' .. n) == 'a0' and 1 or 0"] = {"string"},
  ["a[1] = #{n, nil}"] = {"nil"},
  ["for _ in ipairs {n, nil, 3} do end"] = {"nil"},
  ["a[1] = 'text'"] = {"string"},
  ["a[1][1] = 0"] = {"cannot store into"},
  ["local v = {1, 2}; v[1] = n"] = {"kc.private"},
  ["local v = {1, x = 2}"] = {"both items and named fields"},
  ["local v = {" .. ("1,"):rep(300) .. "}"] = {"at most 255"},
  ["local x <close> = nil"] = {"<close>"},
  ["for _ in next, a do end"] = {"'next'"},
  ["a[1] = kc.global_id(0)"] = {"1", "3"},
  ["a[1] = 1 // n"] = {"division by zero"},
  ["a[n] = 1"] = {"index 0 ", "'a'", "extent 2"},
  ["a[n - 1] = 1"] = {"index -1 "},
  ["a[n + 0.5] = 1"] = {"integer"},
  ["assert(n > 0, 'n must be positive')"] = {"n must be positive"},
  ["assert(n > 0, 'n is ' .. n)"] = {"n is ?"},
  ["assert(n > 0)"] = {"assert"},
  ["if n == 0 then error('no items') end"] = {"no items"},
  ["for _ = 1, 2, n do end"] = {"step is zero"},
  ["a[1] = math.floor(1 / n)"] = {"integer"},
} do
  test(body, function()
    local message = fails(function() launch(body, "=script") end, table.unpack(parts))
    same(message:match("^[^ ]*"), "script:3:")
  end)
end

test("what cannot be reached is no error", function()
  launch("if cfg.verbose then total = io.write('x') end")
end)

test("a compile error quotes a file, and gives the calls that led there", function()
  local function helper(x)
    return x * math.random(6)
  end
  local line = debug.getinfo(1, "l").currentline
  local message = fails(function() t.run(function(a) a[1] = helper(2) end, 1, {0}) end)
  t.contains(message, "errors.lua:" .. line - 2 .. ": 'random'",
    "\n    return x * math.random(6)\n                    ^^^^^^\n",
    "errors.lua:" .. line + 1 .. ": 'helper' is called from here")
end)

test("a compile error quotes a string", function()
  fails(function() launch("local x <close> = nil") end,
    "\n    local x <close> = nil\n    ^^^^^^^^^^^^^^^^^^^^^\n")
end)

test("a compile error quotes its line, however lines end", function()
  for _, ending in ipairs {"\n", "\r", "\r\n", "\n\r"} do
    local f = load(table.concat({"local a = ...", "", "a[1] = a*2", "return"}, ending))
    fails(function() t.run(f, 1, {0}) end, ":3:", "\n    a[1] = a*2\n            ^\n")
  end
end)

test("a string with a zero byte is not cut short", function()
  local function pick(a, cfg, key) a[1] = cfg[key] end
  fails(function() t.run(pick, 1, {0}, {x = 1, ["x\0y"] = 2}, "x\0y") end, "zero byte")
end)

test("a trap in a helper names the helper's file", function()
  local get = load("local a, i = ...\nreturn a[i]", "@library.lua")
  fails(function() t.run(function(a, i) a[1] = get(a, i) end, 1, {0}, 2) end, "library.lua:2:")
end)

test("a stripped function fails at the line of the launch", function()
  for _, source in ipairs {"local a = ...; a[2] = 0", "local a = ...; a[1] = math.random()"} do
    local kernel = kc.kernel(load(string.dump(load(source), true)))
    assert(fails(function() kernel:execute(1, {0}) end):match("^[^:]*errors.lua:%d+:"))
  end
end)

test("endless recursion", function()
  local function deep(n) return n < 0 and 0 or 1 + deep(n + 1) end
  fails(function() t.run(function(a) a[1] = deep(a[1]) end, 1, {0}) end, "errors.lua:", "nest")
end)

t.finish()
