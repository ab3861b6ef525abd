-- Writes random functions of integers, floats and booleans. Each variable keeps to one of those
-- types, and every loop ends. Now and then a function can fail.

local Generator = {}
Generator.__index = Generator

local function pick(list) return list[math.random(#list)] end

-- In a pattern, I, F and B are expressions of each type, and N is an I or an F.
local patterns = {
  I = {
    "(I + I)", "(I - I)", "(I * I)", "(I // (I | 1))", "(I % (I | 1))", "(I // 7)", "(I % -5)",
    "(I & I)", "(I | I)", "(I ~ I)", "(~I)", "(- I)", "(I << I % 80 - 10)", "(I >> I % 80 - 10)",
    "(I >> 3)", "(5 << I)", "(B and I or I)", "math.abs(I)", "math.min(I, I)", "math.max(I, I, I)",
    "math.floor(clamp(F))", "math.ceil(clamp(F))", "math.fmod(I, I | 1)", "#ints", "cfg.count",
    "ints[I % #ints + 1]", "(divide(I, I))", "select(2, divide(I, I))", "({I, I, I})[I % 3 + 1]",
    "({x = I, y = F}).x",
  },
  F = {
    "(F + N)", "(N - F)", "(F * N)", "(N / N)", "(F // N)", "(N % F)", "(- F)", "(B and F or F)",
    "math.abs(F)", "math.sqrt(N)", "math.min(F, F)", "math.max(F, F)", "math.fmod(F, N)",
    "(I + 0.0)", "cfg.dt", "reals[I % #reals + 1]", "clamp(F)", "taps[I % 3 + 1]",
  },
  B = {
    "(N < N)", "(N <= N)", "(N > 3)", "(N >= -2)", "(N == N)", "(I ~= 0)", "(B and B)", "(B or B)",
    "(not B)", "(B == B)", "math.ult(I, I)", "cfg.on",
  },
}

local literals = {
  I = {"0", "1", "2", "(-3)", "127", "128", "70000", "math.maxinteger", "math.mininteger",
    "9007199254740993"},
  F = {"0.0", "0.5", "(-1.25)", "3.0", "1e100", "0.1", "math.huge", "9007199254740992.0"},
  B = {"true", "false"},
}

local hazards = {
  "ints_out[i] = I // (I % 16)", "ints_out[i] = I % (I % 16)", 'assert(I % 16 ~= 0, "unlucky")',
  'if I % 16 == 0 then error("unlucky") end', "ints_out[i] = ints[I % (#ints + 1) + 1] + 1",
  "ints_out[i] = (I % 16 == 0 and 0.5 or 2.0) | 1",
}

function Generator:variable(kind, assignable)
  local found = {}
  for _, variable in ipairs(self.scope) do
    if variable.kind == kind and not (assignable and variable.fixed) then
      found[#found + 1] = variable.name
    end
  end
  return pick(found)
end

function Generator:expand(pattern, depth)
  return (pattern:gsub("[IFBN]", function(kind)
    kind = kind == "N" and pick {"I", "F"} or kind
    if depth > 0 and math.random(5) > 1 then return self:expand(pick(patterns[kind]), depth - 1) end
    return math.random(4) == 1 and pick(literals[kind]) or self:variable(kind)
  end))
end

function Generator:line(pattern)
  self.lines[#self.lines + 1] = self:expand(pattern, 2)
end

function Generator:name()
  self.names = self.names + 1
  return "v" .. self.names
end

function Generator:declare(name, kind, fixed)
  self.scope[#self.scope + 1] = {name = name, kind = kind, fixed = fixed}
end

-- `variable` and `kind` are those of a loop's counter.
function Generator:block(depth, variable, kind)
  local size = #self.scope
  if variable then self:declare(variable, kind, true) end
  for _ = 1, math.random(3) do self:statement(depth) end
  for k = #self.scope, size + 1, -1 do self.scope[k] = nil end
end

function Generator:loop_body(depth, variable, kind)
  local label = self:name()
  self:line(pick {"if B then goto " .. label .. " end", "if B and B then break end", ""})
  self:line("do")
  self:block(depth, variable, kind)
  self:line("end ::" .. label .. "::")
end

local compounds = {
  function(self, depth)
    self:line("if B then")
    self:block(depth)
    self:line(pick {"else", "elseif B then"})
    self:block(depth)
    self:line("end")
  end,
  function(self, depth)
    local name = self:name()
    self:line("for " .. name .. pick {" = I % 3, I % 6 do", " = 4, I % 5, -2 do",
      " = 1, clamp(F) % 4 do", " = I % 4, 2, I % 2 * 2 - 1 do"})
    self:loop_body(depth, name, "I")
    self:line("end")
  end,
  function(self, depth)
    local name = self:name()
    self:line("for " .. name .. pick {" = 0.0, I % 3, 0.7 do", " = 1, clamp(F) % 1, -0.3 do"})
    self:loop_body(depth, name, "F")
    self:line("end")
  end,
  function(self, depth)
    local name = self:name()
    self:line("for _, " .. name .. " in ipairs(taps) do")
    self:loop_body(depth, name, "F")
    self:line("end")
  end,
  function(self, depth)
    local name, while_loop = self:name(), math.random(2) == 1
    self:line("local " .. name .. " = I % 4")
    self:line(while_loop and "while " .. name .. " > 0 and B do" or "repeat")
    self:line(name .. " = " .. name .. " - 1")
    self:loop_body(depth)
    self:line(while_loop and "end" or "until " .. name .. " <= 0 or B")
  end,
}

function Generator:statement(depth)
  local kind, roll = pick {"I", "I", "F", "F", "B"}, math.random(40)
  if depth > 0 and roll <= 18 then
    pick(compounds)(self, depth - 1)
  elseif roll <= 24 then
    local name = self:name()
    self:line("local " .. name .. " = " .. kind)
    self:declare(name, kind)
  elseif roll == 25 then
    self:line(pick(hazards))
  elseif roll == 26 then
    self:line("if B and B then return end")
  elseif roll <= 29 then
    self:line("a, b = divide(I, I)")
  else
    self:line(self:variable(kind, true) .. " = " .. kind)
  end
end

local prelude = [[
local kc = ...
local cfg, taps = {count = 3, dt = 0.125, on = true}, {0.25, -1.5, 2.0}
local function divide(a, b) b = b | 1; return a // b, a % b end
local function clamp(x)
  if x > 1e9 then return 1e9 elseif x > -1e9 then return x end
  return -1e9
end
return function(ints, reals, ints_out, reals_out)
local i = kc.global_id(1)
local a, b, x, y, p = ints[i], i, reals[i], 0.75, i % 3 == 0]]

-- Gives a chunk that takes the module and returns the function.
return function(seed)
  math.randomseed(seed)
  local self = setmetatable({lines = {prelude}, scope = {}, names = 0}, Generator)
  for name, kind in ("aI bI xF yF pB"):gmatch("(%l)(%u)") do self:declare(name, kind) end
  for _ = 1, 5 do self:statement(2) end
  self:line("ints_out[i] = a ~ b * 31 ~ (p and 1 or 0) ~ I")
  self:line("reals_out[i][1], reals_out[i][2], reals_out[i][3] = x, y, F")
  self:line("end")
  return table.concat(self.lines, "\n")
end
