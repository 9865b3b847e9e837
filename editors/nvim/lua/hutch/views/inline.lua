--- A turn's hunks in the file itself.
local client = require("hutch.client")
local layers = require("hutch.views.layers")
local overlay = require("hutch.ui.overlay")
local panel = require("hutch.ui.panel")
local text = require("hutch.ui.text")
local api = vim.api
local M = {}

local namespace = api.nvim_create_namespace("hutch.inline")

local function draw(buf, annotations)
  if #annotations.hunks == 0 then
    -- The turn was taken back, and commands must not go on meaning it.
    vim.b[buf].hutch_inline = nil
  end
  for _, hunk in ipairs(annotations.hunks) do
    if #hunk.oldLines > 0 then
      overlay.before(buf, namespace, hunk.line, overlay.removed(hunk.oldLines))
    end
    local first = hunk.line
    for _, stop in ipairs(vim.list_extend(vim.list_slice(hunk.otherLines), { hunk.line + hunk.lines })) do
      if first < stop then
        panel.fill(buf, namespace, first - 1, stop - first, "HutchAdd")
      end
      first = stop + 1
    end
    overlay.added_words(buf, namespace, hunk.words)
  end
end

---@type hutch.Layer
M.layer = {
  namespace = namespace,
  method = "hutch/hunks",
  params = function(buf)
    local turn = vim.b[buf].hutch_inline
    return turn and { uri = vim.uri_from_bufnr(buf), turn = turn }
  end,
  draw = draw,
}

--- Ask for the current file's hunks: of `turn`, else of the one shown, else of all its turns.
--- `on_hunks` gets at least one, the newest turn's first, and only if the person is still at that text.
---@param turn? integer|false False for all its turns, whichever is shown.
---@param on_hunks fun(hunks: hutch.PlacedHunk[])
function M.hunks(turn, on_hunks)
  local buf, tick = api.nvim_get_current_buf(), vim.b.changedtick
  turn = turn or (turn == nil and vim.b.hutch_inline) or nil
  local function answer(annotations)
    if buf ~= api.nvim_get_current_buf() or tick ~= vim.b.changedtick then
      return text.notify("The buffer changed meanwhile. Try again.", vim.log.levels.WARN)
    elseif #annotations.hunks == 0 then
      return text.notify(
        ("No change of %s stands in this file."):format(turn and "turn " .. turn or "any turn")
      )
    end
    table.sort(annotations.hunks, function(one, other)
      return one.turn > other.turn or (one.turn == other.turn and one.line < other.line)
    end)
    on_hunks(annotations.hunks)
  end
  client.request(
    "hutch/hunks",
    { uri = vim.uri_from_bufnr(buf), turn = turn, all = true },
    client.or_report(answer)
  )
end

--- The first and last line on which the cursor counts as being on a hunk.
---@param hunk hutch.PlacedHunk
---@return integer, integer
function M.rows(hunk)
  local first = math.min(hunk.line, api.nvim_buf_line_count(0))
  return first, first + math.max(hunk.lines, 1) - 1
end

---@param turn? integer The file's newest by default.
function M.show(turn)
  M.hunks(turn, function(hunks)
    vim.b.hutch_inline = hunks[1].turn
    layers.redraw()
    text.notify(("Showing turn %d. :Hutch inline hides it."):format(hunks[1].turn))
  end)
end

function M.hide()
  vim.b.hutch_inline = nil
  layers.redraw()
end

--- Move over `steps` hunks, backwards if negative, wrapping at the ends.
---@param steps integer
function M.jump(steps)
  M.hunks(nil, function(hunks)
    local starts = {}
    for _, hunk in ipairs(hunks) do
      starts[(M.rows(hunk))] = true
    end
    local rows, cursor = vim.tbl_keys(starts), vim.fn.line(".")
    table.sort(rows)
    local passed = #vim.tbl_filter(function(row)
      return row < cursor or (steps > 0 and row == cursor)
    end, rows)
    local index = (passed + steps - (steps > 0 and 1 or 0)) % #rows + 1
    vim.cmd("normal! m'")
    api.nvim_win_set_cursor(0, { rows[index], 0 })
    vim.cmd("normal! ^zv")
    api.nvim_echo({ { ("Hunk %d of %d"):format(index, #rows) } }, false, {})
  end)
end

return M
