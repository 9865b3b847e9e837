--- Read-only buffers that show highlighted lines.
local api = vim.api
local M = {}

local namespace = api.nvim_create_namespace("hutch.panel")

--- Text and its highlight group, as in `virt_text`.
---@alias hutch.Chunk { [1]: string, [2]: string? }

--- A list of chunks.
---@class hutch.Line
---@field [integer] hutch.Chunk
---@field fill? string The highlight of the whole screen line.
---@field file? hutch.FileDiff The file that the line is about.
---@field row? integer Its line in the new text of that file.

---@return integer
function M.new()
  local buf = api.nvim_create_buf(false, true)
  vim.bo[buf].bufhidden = "wipe"
  vim.bo[buf].undolevels = -1
  vim.bo[buf].modifiable = false
  return buf
end

--- The buffer's number keeps the name unique.
---@param buf integer
---@param name string
function M.name(buf, name)
  api.nvim_buf_set_name(buf, ("hutch://%d/%s"):format(buf, name))
end

---@param buf integer
---@param texts string[]
function M.set_text(buf, texts)
  vim.bo[buf].modifiable = true
  api.nvim_buf_set_lines(buf, 0, -1, false, texts)
  vim.bo[buf].modifiable = false
end

--- Colour `count` whole lines. `line_hl_group` would hide the colour of changed words.
---@param buf integer
---@param owner integer A namespace.
---@param row integer From 0.
---@param count integer
---@param group string
function M.fill(buf, owner, row, count, group)
  local marks = { end_row = row + count, hl_group = group, hl_eol = true, priority = 190, strict = false }
  api.nvim_buf_set_extmark(buf, owner, row, 0, marks)
end

---@param buf integer
---@param lines hutch.Line[]
function M.show(buf, lines)
  local texts = {}
  for row, line in ipairs(lines) do
    texts[row] = ""
    for _, chunk in ipairs(line) do
      texts[row] = texts[row] .. chunk[1]
    end
  end
  api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  M.set_text(buf, texts)
  for row, line in ipairs(lines) do
    if line.fill then
      M.fill(buf, namespace, row - 1, 1, line.fill)
    end
    local column = 0
    for _, chunk in ipairs(line) do
      if chunk[2] then
        local marks = { end_col = column + #chunk[1], hl_group = chunk[2] }
        api.nvim_buf_set_extmark(buf, namespace, row - 1, column, marks)
      end
      column = column + #chunk[1]
    end
  end
end

---@param buf integer
---@param key string
---@param description string
---@param action function
function M.map(buf, key, description, action)
  vim.keymap.set("n", key, action, { buffer = buf, nowait = true, desc = description })
end

--- A legend.
---@param keys string[][] Each key, and what it does.
---@return hutch.Chunk[]
function M.keys(keys)
  local chunks = {}
  for index, key in ipairs(keys) do
    vim.list_extend(
      chunks,
      { { (index > 1 and "  " or "") .. key[1], "HutchKey" }, { " " .. key[2], "HutchDim" } }
    )
  end
  return chunks
end

--- Take the marks of an editing window out of one that shows a panel.
---@param win integer
function M.plain(win)
  local options = vim.wo[win][0]
  options.number, options.relativenumber, options.list, options.spell = false, false, false, false
  options.signcolumn, options.colorcolumn, options.foldenable = "no", "", false
end

return M
