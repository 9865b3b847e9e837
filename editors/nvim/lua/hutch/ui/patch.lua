--- The server's diffs as highlighted lines.
local text = require("hutch.ui.text")
local M = {}

local CONTEXT = 2
local LETTERS = {
  added = { "A", "HutchAdded" },
  modified = { "M", "HutchChanged" },
  deleted = { "D", "HutchRemoved" },
}

--- The lines of a text, without their ends.
---@param whole? string
---@return string[]
function M.split(whole)
  local lines = vim.split((whole or ""):gsub("\r\n", "\n"), "\n", { plain = true })
  if lines[#lines] == "" then
    table.remove(lines)
  end
  return lines
end

--- The bytes of a line that a run of changed characters covers: from 0, the end left out.
---@param line string
---@param words hutch.Words
---@return integer, integer
function M.bytes(line, words)
  return vim.str_byteindex(line, "utf-32", words.start, false),
    vim.str_byteindex(line, "utf-32", words["end"], false)
end

---@param change string
---@return hutch.Chunk
function M.letter(change)
  return LETTERS[change]
end

--- A file's letter and name.
---@param file hutch.FileChange|hutch.FileDiff
---@param group? string
---@return hutch.Chunk[]
function M.name(file, group)
  local name = text.printable(file.path)
  if file.renamedFrom then
    return {
      { "R", "HutchChanged" },
      { (" %s → %s"):format(text.printable(file.renamedFrom), name), group },
    }
  end
  return { M.letter(file.change), { " " .. name, group } }
end

--- A renamed file is listed under its old name too, as deleted. People are shown one file.
---@generic T: hutch.FileChange|hutch.FileDiff
---@param files T[]
---@return T[]
function M.without_old_names(files)
  local old_names = {}
  for _, file in ipairs(files) do
    old_names[file.renamedFrom or ""] = true
  end
  return vim.tbl_filter(function(file)
    return not old_names[file.path]
  end, files)
end

---@param added integer
---@param removed integer
---@return hutch.Chunk[]
function M.counts(added, removed)
  return { { "+" .. added, "HutchAdded" }, { " " }, { "−" .. removed, "HutchRemoved" } }
end

---@param file hutch.FileDiff
---@return hutch.Chunk[]
function M.summary(file)
  local added, removed = 0, 0
  for _, hunk in ipairs(file.hunks) do
    added, removed = added + #hunk.newLines, removed + #hunk.oldLines
  end
  local chunks = file.binary and { { "binary", "HutchDim" } } or M.counts(added, removed)
  if file.note then
    table.insert(chunks, { "  " .. file.note, "HutchDim" })
  end
  if file.takenBack then
    table.insert(chunks, { ("  [%s]"):format(text.taken_back(file.takenBack)), "HutchWarning" })
  end
  return chunks
end

local function gutter(number, sign)
  return { ("%5s %s "):format(number, sign), "HutchLineNr" }
end

--- One side of a hunk, with its changed words marked.
local function side(contents, first, words, sign, group)
  local by_line = {}
  for _, run in ipairs(words) do
    by_line[run.line] = by_line[run.line] or {}
    table.insert(by_line[run.line], run)
  end
  local lines = {}
  for index, content in ipairs(contents) do
    local number, done = first + index - 1, 0
    local line = { gutter(sign == "+" and number or "", sign), fill = group }
    for _, run in ipairs(by_line[number] or {}) do
      local from, to = M.bytes(content, run)
      vim.list_extend(
        line,
        { { content:sub(done + 1, from) }, { content:sub(from + 1, to), group .. "Word" } }
      )
      done = to
    end
    table.insert(line, { content:sub(done + 1) })
    lines[index] = line
  end
  return lines
end

--- A line of a hunk that was taken back: dim, where one that stands is red or green.
---@param line hutch.Line
---@return hutch.Line
local function faded(line)
  local chunks = { line[1] }
  for index = 2, #line do
    chunks[index] = { line[index][1], "HutchDim" }
  end
  return chunks
end

---@param file hutch.FileDiff
---@return hutch.Line[]
local function file_lines(file)
  local heading = vim.list_extend(M.name(file, "HutchTitle"), { { "  " } })
  local lines, new, shown = {}, M.split(file.newText), 0
  local function add(line, row)
    line.file, line.row = file, row
    table.insert(lines, line)
  end
  local function context(first, last)
    for row = math.max(first, shown + 1), math.min(last, #new) do
      add({ gutter(row, " "), { new[row] } }, row)
      shown = row
    end
  end
  add(vim.list_extend(heading, M.summary(file)), 1)
  for index, hunk in ipairs(file.hunks) do
    if index > 1 and hunk.newStart - CONTEXT > shown + 1 then
      add({ gutter("    ⋮", " ") }, hunk.newStart)
    end
    context(hunk.newStart - CONTEXT, hunk.newStart - 1)
    if hunk.takenBack and file.takenBack == "part" then
      add({ gutter("", " "), { "[this hunk was taken back]", "HutchWarning" } }, hunk.newStart)
    end
    for _, line in ipairs(side(hunk.oldLines, hunk.oldStart, hunk.oldWords, "-", "HutchDelete")) do
      add(hunk.takenBack and faded(line) or line, hunk.newStart)
    end
    for offset, line in ipairs(side(hunk.newLines, hunk.newStart, hunk.newWords, "+", "HutchAdd")) do
      add(hunk.takenBack and faded(line) or line, hunk.newStart + offset - 1)
    end
    shown = hunk.newStart + #hunk.newLines - 1
    local following = file.hunks[index + 1]
    context(shown + 1, math.min(shown + CONTEXT, following and following.newStart - 1 or #new))
  end
  return lines
end

--- Each file's diff after a blank line. Files stop once there are `limit` lines.
---@param files hutch.FileDiff[]
---@param limit? integer
---@return hutch.Line[]
function M.lines(files, limit)
  local lines = {}
  for _, file in ipairs(M.without_old_names(files)) do
    table.insert(lines, {})
    vim.list_extend(lines, file_lines(file))
    if limit and #lines > limit then
      lines = vim.list_slice(lines, 1, limit)
      table.insert(lines, { { ("The preview stops at %d lines."):format(limit), "HutchDim" } })
      break
    end
  end
  return lines
end

return M
