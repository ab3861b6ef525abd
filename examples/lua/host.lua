-- The script of host.c. Its arrays are fields of the host's structs, and nothing is copied.
local kc = require "kernelcast"

local GRAVITY <const> = 9.81

local advance = kc.kernel(function(bounce, motion, peak, dt)
  local i = kc.global_id(1)
  local height, speed = motion[i][1], motion[i][2]
  for _ = 1, 8 do
    local h = dt / 8
    height, speed = height + (speed - GRAVITY * h / 2) * h, speed - GRAVITY * h
    if height < 0 then height, speed = 0, -speed * bounce[i] end
    if speed > 0 then peak[i] = math.max(peak[i], height) end
  end
  motion[i][1], motion[i][2] = height, speed
end)

return function(bounce, motion, peak, dt)
  advance:execute(#motion, bounce, motion, peak, dt)
end
