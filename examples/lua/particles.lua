-- Two discs of stars that fall together under gravity. Each group of work-items shares a tile of
-- the stars in local memory. It checks that energy is kept, and draws the stars' trails. The stars
-- and the trails stay on one unit throughout, and the steps are queued on a stream.
--
--     [KERNELCAST_UNIT=opencl] lua5.4 particles.lua [PICTURE.ppm] [STARS, A MULTIPLE OF 64]
local kc = require "kernelcast"

local path, count = ...
local n = math.tointeger(count or 2048)
local TILE <const> = 64
local cfg = {dt = 0.01, softening = 0.1, mass = 1 / n, steps = 400, size = 512, view = 2.5}

local stars = {}
for _, field in ipairs {"x", "y", "vx", "vy", "potential"} do stars[field] = kc.array("f64", n) end

math.randomseed(1)
for i = 1, n do
  local side = i % 2 * 2 - 1
  local radius, angle = 0.5 * math.sqrt(math.random()), math.random() * 2 * math.pi
  local x, y, spin = radius * math.cos(angle), radius * math.sin(angle), 1.9
  stars.x[i], stars.y[i] = x + side * 1.1, y + side * 0.4
  stars.vx[i], stars.vy[i] = -spin * y - side * 0.3, spin * x + side * 0.15
end

local context = kc.Context(nil, {dtype = "i32"}) -- on the default unit
stars = kc.adapt(context.unit, stars)

-- The acceleration and the potential at a point. The whole group calls it together.
local function gravity(s, x, y)
  local tile, me = kc.local_array({2, TILE}, "f64"), kc.local_id(1)
  local ax, ay, potential = 0, 0, 0
  for start = 0, #s.x - 1, TILE do
    tile[1][me], tile[2][me] = s.x[start + me], s.y[start + me]
    kc.barrier()
    for j = 1, TILE do
      local dx, dy = tile[1][j] - x, tile[2][j] - y
      local inverse = 1 / math.sqrt(dx * dx + dy * dy + cfg.softening ^ 2)
      local pull = inverse * inverse * inverse
      ax, ay, potential = ax + dx * pull, ay + dy * pull, potential - inverse
    end
    kc.barrier()
  end
  return ax * cfg.mass, ay * cfg.mass, (potential + 1 / cfg.softening) * cfg.mass
end

local kick = kc.kernel(function(s, dt)
  local i = kc.global_id(1)
  local ax, ay, potential = gravity(s, s.x[i], s.y[i])
  s.vx[i], s.vy[i], s.potential[i] = s.vx[i] + ax * dt, s.vy[i] + ay * dt, potential
end, {fastmath = true})

local drift = kc.kernel(function(s, trails)
  local i = kc.global_id(1)
  s.x[i], s.y[i] = s.x[i] + s.vx[i] * cfg.dt, s.y[i] + s.vy[i] * cfg.dt
  local function pixel(position) return math.ceil((1 + position / cfg.view) / 2 * cfg.size) end
  local column, row = pixel(s.x[i]), pixel(-s.y[i])
  if math.min(column, row) >= 1 and math.max(column, row) <= cfg.size then
    kc.atomic_add(trails[row][column], i % 2 + 1, 1)
  end
end)

local add_energy = kc.kernel(function(s, total)
  local i = kc.global_id(1)
  kc.atomic_add(total, 1, cfg.mass * (s.vx[i] ^ 2 + s.vy[i] ^ 2 + s.potential[i]) / 2)
end)

local function energy()
  local total = {0}
  add_energy:execute(n, stars, total)
  return total[1]
end

-- Leapfrog: the velocities are half a step ahead, except at the two ends.
local groups, trails = {n, group = TILE}, context:zeros(cfg.size, cfg.size, 2)
kick:execute(groups, stars, 0.0)
local before = energy()
local stream <close> = kc.Stream()
local start = stream:mark()
for step = 1, cfg.steps do
  stream:execute(kick, groups, stars, step == 1 and cfg.dt / 2 or cfg.dt)
  stream:execute(drift, n, stars, trails)
end
local finish = stream:execute(kick, groups, stars, cfg.dt / 2)
local report, after = finish:wait(), energy()
print(("%d stars, %d steps on %s in %.2f s; the energy went from %.5f to %.5f"):format(
  n, cfg.steps, report.unit, start:elapsed(finish), before, after))
assert(math.abs(after / before - 1) < 0.005, "energy was not kept")

local picture = kc.array("u8", cfg.size, cfg.size * 3)
kc.kernel(function(pixels)
  local column, row = kc.global_id(1), kc.global_id(2)
  local function glow(visits)
    return math.floor(255 * (1 - math.exp(-math.sqrt(visits * 60 / n))))
  end
  local red, blue = glow(trails[row][column][1]), glow(trails[row][column][2])
  kc.vstore(pixels[row], 3 * column - 2, {red, (red + blue) // 2, blue})
end):execute({cfg.size, cfg.size}, picture)

local file <close> = assert(io.open(path or "particles.ppm", "wb"))
assert(file:write(("P6 %d %d 255\n"):format(cfg.size, cfg.size)))
for _, row in ipairs(picture) do assert(file:write(string.char(table.unpack(row:totable())))) end
