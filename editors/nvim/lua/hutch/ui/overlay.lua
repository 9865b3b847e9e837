--- A hunk drawn over a file's own text.
local patch = require("hutch.ui.patch")
local api = vim.api
local M = {}

--- Lines that the file no longer has, with their changed words marked.
---@param lines string[]
---@param words? hutch.Words[]
---@param first? integer The number that `words` gives to the first of them.
---@return hutch.Chunk[][]
function M.removed(lines, words, first)
  local rows, done = {}, {}
  local function add(index, to, group)
    rows[index] = rows[index] or {}
    table.insert(rows[index], { (lines[index]:sub((done[index] or 0) + 1, to):gsub("%z", "\n")), group })
    done[index] = to
  end
  for _, run in ipairs(words or {}) do
    local index = run.line - first + 1
    local from, to = patch.bytes(lines[index], run)
    add(index, from, "HutchDelete")
    add(index, to, "HutchDeleteWord")
  end
  for index, line in ipairs(lines) do
    add(index, #line, "HutchDelete")
    -- The padding colours the whole width, as for an added line.
    table.insert(rows[index], { (" "):rep(vim.o.columns), "HutchDelete" })
  end
  return rows
end

--- Show `rows` before `line`, which may be one past the last.
---@param buf integer
---@param namespace integer
---@param line integer
---@param rows hutch.Chunk[][]
function M.before(buf, namespace, line, rows)
  local last = api.nvim_buf_line_count(buf)
  local marks = { virt_lines = rows, virt_lines_above = line <= last }
  api.nvim_buf_set_extmark(buf, namespace, math.min(line, last) - 1, 0, marks)
  for _, win in ipairs(line == 1 and vim.fn.win_findbuf(buf) or {}) do
    -- Neovim does not scroll up to lines above the first by itself.
    api.nvim_win_call(win, function()
      if vim.fn.line("w0") == 1 then
        vim.fn.winrestview({ topfill = math.min(#rows, math.floor(api.nvim_win_get_height(win) / 2)) })
      end
    end)
  end
end

---@param buf integer
---@param namespace integer
---@param words hutch.Words[]
function M.added_words(buf, namespace, words)
  for _, run in ipairs(words) do
    local line = api.nvim_buf_get_lines(buf, run.line - 1, run.line, false)[1] or ""
    local from, to = patch.bytes(line, run)
    local marks = { end_col = to, hl_group = "HutchAddWord", strict = false }
    api.nvim_buf_set_extmark(buf, namespace, run.line - 1, from, marks)
  end
end

return M
