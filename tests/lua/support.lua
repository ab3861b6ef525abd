-- What the Lua tests share: assertions, and running a function both as a kernel and as plain Lua.
local kc = require "kernelcast"
local support = {}

support.unit = os.getenv("KERNELCAST_UNIT") or "vm"

local function plain(value)
  return type(value) == "userdata" and value:totable() or value
end

local function show(value)
  value = plain(value)
  if type(value) ~= "table" then
    return math.type(value) == "float" and ("%.17g (float)"):format(value) or tostring(value)
  end
  local items = {}
  for i, item in ipairs(value) do items[i] = show(item) end
  return "{" .. table.concat(items, ", ") .. "}"
end

-- Integers differ from floats and 0.0 from -0.0, but all NaNs are alike.
local function alike(a, b)
  a, b = plain(a), plain(b)
  if type(a) == "table" and type(b) == "table" then
    for i = 1, math.max(#a, #b) do
      if not alike(a[i], b[i]) then return false end
    end
    return true
  elseif math.type(a) == "float" and math.type(b) == "float" then
    return a ~= a and b ~= b or a == b and 1 / a == 1 / b
  end
  return a == b and math.type(a) == math.type(b)
end

function support.same(actual, expected)
  if not alike(actual, expected) then
    error(("got      %s\nexpected %s"):format(show(actual), show(expected)), 2)
  end
end

function support.contains(text, ...)
  for _, part in ipairs {...} do
    if not text:find(part, 1, true) then error(("'%s' is not in:\n%s"):format(part, text), 2) end
  end
end

-- Calls f, which must fail with a message that has all the parts. Gives the message.
function support.fails(f, ...)
  local ok, message = pcall(f)
  if ok then error("there was no error", 2) end
  support.contains(message, ...)
  return message
end

function support.check_unit(report)
  support.same(report.unit:match("^%a+"), support.unit)
end

-- Launches a function or a kernel, on the unit under test.
function support.run(f, range, ...)
  local kernel = type(f) == "function" and kc.kernel(f) or f
  support.check_unit(kernel:execute(range, ...))
end

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for key, item in pairs(value) do result[key] = copy(item) end
  return setmetatable(result, getmetatable(value))
end

-- Checks that f(x) is the same in a kernel as in Lua, for each x. The results are of one type.
function support.agrees(f, inputs)
  local expected, out = {}, {}
  for i, x in ipairs(inputs) do
    expected[i] = f(copy(x))
    out[i] = type(expected[i]) ~= "boolean" and -77 or false
  end
  support.run(function(a, results)
    local i = kc.global_id(1)
    results[i] = f(a[i])
  end, #inputs, inputs, out)
  if not alike(out, expected) then
    error(("got      %s\nexpected %s"):format(show(out), show(expected)), 2)
  end
end

local failures = 0

function support.test(name, body)
  local ok, message = xpcall(body, debug.traceback)
  if not ok then
    failures = failures + 1
    io.stderr:write("FAILED: ", name, "\n", message, "\n\n")
  end
end

function support.finish()
  if failures > 0 then error(failures .. " failed", 0) end
end

return support
