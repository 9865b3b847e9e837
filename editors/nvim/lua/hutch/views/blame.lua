--- Turn blame: at the right edge, the turn that wrote each run of lines.
local config = require("hutch.config")
local text = require("hutch.ui.text")
local M = {}

local WIDTH = 40
local namespace = vim.api.nvim_create_namespace("hutch.blame")

local function draw(buf, blame)
  local labels = {}
  for _, turn in ipairs(blame.turns) do
    labels[turn.turn] = ("%s · %s"):format(text.age(turn.startedAt), text.fit(text.prompt(turn), WIDTH))
  end
  local above = {}
  for _, line in ipairs(blame.lines) do
    if line.turn and line.line <= vim.api.nvim_buf_line_count(buf) then
      local starts = line.turn ~= above.turn or line.uncertain ~= above.uncertain
      local name = starts and ("▏turn %d%s "):format(line.turn, line.uncertain and "?" or "") or "▏"
      local label = text.column(starts and labels[line.turn] or "", WIDTH - vim.api.nvim_strwidth(name))
      vim.api.nvim_buf_set_extmark(buf, namespace, line.line - 1, 0, {
        virt_text = { { name, "HutchTurn" }, { label, "HutchBlame" } },
        virt_text_pos = "eol_right_align",
        hl_mode = "combine",
      })
    end
    above = line
  end
end

---@type hutch.Layer
M.layer = {
  namespace = namespace,
  method = "hutch/blame",
  params = function(buf)
    return config.options.blame and { uri = vim.uri_from_bufnr(buf) } or nil
  end,
  draw = draw,
}

return M
