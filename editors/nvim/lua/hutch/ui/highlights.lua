--- Highlight groups. All are defaults, which a colour scheme or the user can overrule.
local M = {}

local LINKS = {
  HutchAdded = "Added",
  HutchChanged = "Changed",
  HutchRemoved = "Removed",
  HutchFloat = "Normal",
  HutchBorder = "Comment",
  HutchTitle = "Title",
  HutchTurn = "Identifier",
  HutchKey = "Special",
  HutchDim = "Comment",
  HutchLineNr = "Comment",
  HutchLens = "Comment",
  HutchBlame = "Comment",
  HutchComment = "DiagnosticInfo",
  HutchKept = "DiagnosticOk",
  HutchWarning = "DiagnosticWarn",
  HutchConflict = "DiagnosticError",
}

-- Many schemes give `DiffDelete` no background, so diff colours are mixed into the scheme's own.
local TINTS = {
  HutchAdd = { 0x2ea043, 0.2, "DiffAdd" },
  HutchAddWord = { 0x2ea043, 0.45, "DiffText" },
  HutchDelete = { 0xf85149, 0.18, "DiffDelete" },
  HutchDeleteWord = { 0xf85149, 0.42, "DiffText" },
}

local function mix(base, tint, share)
  local colour = 0
  for _, channel in ipairs({ 0x10000, 0x100, 1 }) do
    local from, to = math.floor(base / channel) % 256, math.floor(tint / channel) % 256
    colour = colour + math.floor(from + (to - from) * share) * channel
  end
  return colour
end

local function look(name)
  return vim.api.nvim_get_hl(0, { name = name, link = false })
end

function M.define()
  for name, link in pairs(LINKS) do
    vim.api.nvim_set_hl(0, name, { default = true, link = link })
  end
  local background = look("Normal").bg or (vim.o.background == "dark" and 0x181818 or 0xffffff)
  for name, tint in pairs(TINTS) do
    local plain = look(tint[3])
    local colour = mix(background, tint[1], tint[2])
    vim.api.nvim_set_hl(
      0,
      name,
      { default = true, bg = colour, ctermbg = plain.ctermbg, ctermfg = plain.ctermfg }
    )
  end
end

return M
