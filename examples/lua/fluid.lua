-- Steady flow in a square cavity whose lid slides to the right, at a Reynolds number of 100.
-- It solves for the stream function and the vorticity until they stop changing, checks the vortex
-- against the accepted solution, and draws the speed and the streamlines.
--
--     lua5.4 fluid.lua [PICTURE.ppm] [POINTS ALONG A SIDE]
local kc = require "kernelcast"

local path, points = ...
local n = math.tointeger(points or 97)
local cfg = {h = 1 / (n - 1), viscosity = 1 / 100, lid = 1.0, tolerance = 1e-4}
cfg.dt = math.min(0.2 * cfg.h ^ 2 / cfg.viscosity, cfg.viscosity / cfg.lid ^ 2)
cfg.relaxation = 2 / (1 + 2 * math.sin(math.pi * cfg.h))

-- Both are indexed [y][x], with y upwards.
local stream, vorticity = kc.array("f64", n, n), kc.array("f64", n, n)

local function around(field, x, y)
  return field[y][x - 1] + field[y][x + 1] + field[y - 1][x] + field[y + 1][x]
end

local function gradient(field, x, y)
  return (field[y][x + 1] - field[y][x - 1]) / (2 * cfg.h),
    (field[y + 1][x] - field[y - 1][x]) / (2 * cfg.h)
end

local function velocity(x, y)
  local along_x, along_y = gradient(stream, x, y)
  return along_y, -along_x
end

-- Over-relaxation of the stream function. Passes take the two colours of a chessboard in turn, so
-- that no item reads what another is writing.
local relax = kc.kernel(function(omega)
  local x, y = kc.global_id(1), kc.global_id(2)
  if (x + y + kc.pass_id()) % 2 == 0 then return end
  local balanced = (around(stream, x, y) + cfg.h ^ 2 * omega[y][x]) / 4
  stream[y][x] = stream[y][x] + cfg.relaxation * (balanced - stream[y][x])
end)

-- The fluid sticks to the walls, which sets the vorticity there.
local stick = kc.kernel(function(omega)
  local i, scale = kc.global_id(1), -2 / cfg.h ^ 2
  omega[i][1], omega[i][n] = scale * stream[i][2], scale * stream[i][n - 1]
  omega[1][i], omega[n][i] = scale * stream[2][i], scale * (stream[n - 1][i] + cfg.lid * cfg.h)
end)

-- One step of carrying and spreading the vorticity. With `fastest`, it finds the greatest rate.
local transport = kc.kernel(function(omega, next_omega, fastest)
  local x, y = kc.global_id(1), kc.global_id(2)
  local u, v = velocity(x, y)
  local along_x, along_y = gradient(omega, x, y)
  local rate = cfg.viscosity * (around(omega, x, y) - 4 * omega[y][x]) / cfg.h ^ 2
    - u * along_x - v * along_y
  next_omega[y][x] = omega[y][x] + cfg.dt * rate
  if fastest then kc.atomic_max(fastest, 1, math.abs(rate)) end
end)

local inside = {n - 2, n - 2, offset = {1, 1}}
local sweeps = {n - 2, n - 2, offset = {1, 1}, passes = 4}
local wall = {n - 2, offset = 1}
local spare, steps = kc.array("f64", n, n), 0

local function step(fastest)
  relax:execute(sweeps, vorticity)
  stick:execute(wall, vorticity)
  local report = transport:execute(inside, vorticity, spare, fastest)
  vorticity, spare, steps = spare, vorticity, steps + 1
  return report
end

local report
repeat
  for _ = 1, 99 do step() end
  local fastest = {0}
  report = step(fastest)
  assert(fastest[1] < math.huge and steps * cfg.dt < 200, "the flow does not settle")
until fastest[1] < cfg.tolerance

local least, centre_x, centre_y = 0, 0, 0
for y, row in ipairs(stream:totable()) do
  for x, value in ipairs(row) do
    if value < least then least, centre_x, centre_y = value, (x - 1) * cfg.h, (y - 1) * cfg.h end
  end
end
print(("steady after %d steps on %s; the vortex is at (%.3f, %.3f), with strength %.4f"):format(
  steps, report.unit, centre_x, centre_y, least))
-- On fine grids, this standard problem has a vortex of -0.103 at (0.62, 0.74).
assert(math.abs(least + 0.103) < 0.005, "the vortex has the wrong strength")
assert(math.abs(centre_x - 0.62) + math.abs(centre_y - 0.74) < 2 * cfg.h, "the vortex is misplaced")

local function blend(f, x, y)
  local left, low = math.floor(x), math.floor(y)
  local s, t = x - left, y - low
  return (1 - t) * ((1 - s) * f(left, low) + s * f(left + 1, low))
    + t * ((1 - s) * f(left, low + 1) + s * f(left + 1, low + 1))
end

local size = 384
local picture = kc.array("u8", size, size, 3)
kc.kernel(function(pixels)
  local column, row = kc.global_id(1), kc.global_id(2)
  local x, y = 2 + (column - 0.5) / size * (n - 3), n - 1 - (row - 0.5) / size * (n - 3)
  local speed = blend(function(i, j)
    local u, v = velocity(i, j)
    return math.sqrt(u * u + v * v)
  end, x, y)
  local level = math.sqrt(math.abs(blend(function(i, j) return stream[j][i] end, x, y) / least))
  local heat = math.sqrt(math.min(speed / cfg.lid, 1.0))
  local light = level * 12 % 1 < 0.12 and 150 or 255
  for channel, share in ipairs {heat, 0.2 + 0.7 * heat * heat, 0.6 - 0.4 * heat} do
    pixels[row][column][channel] = math.floor(light * share)
  end
end):execute({size, size}, picture)

local file <close> = assert(io.open(path or "fluid.ppm", "wb"))
assert(file:write(("P6 %d %d 255\n"):format(size, size)))
for _, row in ipairs(picture:totable()) do
  for _, pixel in ipairs(row) do assert(file:write(string.char(table.unpack(pixel)))) end
end
