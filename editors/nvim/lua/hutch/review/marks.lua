--- While a review is open, pending hunks and comments in the files themselves.
local list = require("hutch.review.list")
local overlay = require("hutch.ui.overlay")
local panel = require("hutch.ui.panel")
local text = require("hutch.ui.text")
local api = vim.api
local M = {}

local namespace = api.nvim_create_namespace("hutch.review")

---@param comment hutch.Comment
local function draw_comment(buf, comment)
  local rows = {}
  for line in vim.gsplit(comment.text, "\n") do
    table.insert(rows, { { "» " .. text.fit(line, 500), "HutchComment" } })
  end
  local last = math.min(comment.line + comment.lines - 1, api.nvim_buf_line_count(buf))
  api.nvim_buf_set_extmark(buf, namespace, last - 1, 0, { virt_lines = rows })
end

---@param review hutch.FileReview
local function draw(buf, review)
  local file, turns = list.file_without_text(buf)
  file, turns = file or review.files[1], turns or review.turns
  local rows = {}
  for _, hunk in ipairs(file and file.hunks or {}) do
    local who, prompt = list.origin(hunk, turns)
    -- A rename, a new mode and a first hunk can all lie before line 1.
    rows[hunk.line] = rows[hunk.line] or {}
    table.insert(rows[hunk.line], {
      { who, "HutchTurn" },
      { "  " .. prompt, "HutchDim" },
      { "  " .. list.note(file, hunk), "HutchWarning" },
    })
    vim.list_extend(rows[hunk.line], overlay.removed(hunk.oldLines, hunk.oldWords, hunk.oldLine))
    if #hunk.newLines > 0 and hunk.line <= api.nvim_buf_line_count(buf) then
      panel.fill(buf, namespace, hunk.line - 1, #hunk.newLines, "HutchAdd")
      overlay.added_words(buf, namespace, hunk.newWords)
    end
  end
  for line, each in pairs(rows) do
    overlay.before(buf, namespace, line, each)
  end
  for _, comment in ipairs(review.comments) do
    draw_comment(buf, comment)
  end
end

--- `:Hutch inline` takes a buffer over for as long as it is on.
---@param buf integer
---@return boolean
function M.is_on(buf)
  return list.root() ~= nil and not vim.b[buf].hutch_inline
end

---@type hutch.Layer
M.layer = {
  namespace = namespace,
  method = "hutch/review",
  params = function(buf)
    return M.is_on(buf) and { uri = vim.uri_from_bufnr(buf) } or nil
  end,
  draw = draw,
}

return M
