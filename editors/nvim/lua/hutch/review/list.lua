--- The open review: one workspace's pending hunks in a quickfix list, kept up to date.
local buffers = require("hutch.buffers")
local client = require("hutch.client")
local layers = require("hutch.views.layers")
local text = require("hutch.ui.text")
local api = vim.api
local M = {}

---@class hutch.OpenReview
---@field root string A URI.
---@field id? integer The quickfix list's.
---@field files table<integer, hutch.ReviewFile> By buffer.
---@field turns hutch.Turn[]
---@field loading? boolean
---@field outdated? boolean History has changed since the loading began.
---@field answered? { id: string, buf: integer } When this hunk goes, the cursor moves on from that buffer.

---@type hutch.OpenReview?
local open

---@param hunk hutch.ReviewHunk
---@param turns hutch.Turn[]
---@return string who, string prompt
function M.origin(hunk, turns)
  local newest = vim.iter(turns):find(function(turn)
    return turn.turn == hunk.turns[#hunk.turns]
  end)
  local who = #hunk.turns > 3 and text.count(#hunk.turns, "turn")
    or (#hunk.turns > 1 and "turns " or "turn ") .. table.concat(hunk.turns, ", ")
  return newest and who or "a pruned turn", newest and text.fit(text.prompt(newest), 120) or ""
end

---@param file hutch.ReviewFile
---@param hunk hutch.ReviewHunk
---@return string
function M.note(file, hunk)
  local note = hunk.note ~= "" and hunk.note
    or ({ added = "New file", deleted = "Deleted file" })[file.change]
  return table.concat({ text.printable(note or ""), hunk.uncertain and "(may be yours)" or nil }, " ")
end

--- The entries as they are now: Neovim moves them with the text.
local function entries()
  return open and open.id and vim.fn.getqflist({ id = open.id, items = 0 }).items or {}
end

local function is_current()
  return open ~= nil and vim.fn.getqflist({ id = 0 }).id == open.id
end

local function in_list_window()
  return vim.fn.win_gettype() == "quickfix" and is_current()
end

local function go_to(index)
  local entry = entries()[index]
  if in_list_window() then
    -- Neovim knows which window is for files, where the last one may be an agent's terminal.
    vim.cmd(("silent! cc %d"):format(index))
  end
  if vim.fn.win_gettype() == "quickfix" then
    vim.cmd.wincmd("p")
  end
  vim.cmd("normal! m'")
  if entry.bufnr ~= api.nvim_get_current_buf() then
    vim.bo[entry.bufnr].buflisted = true
    local opened, problem = pcall(vim.cmd.buffer, { entry.bufnr, mods = { silent = true } })
    if not opened then
      return text.notify(tostring(problem):match("E%d+:.*") or tostring(problem), vim.log.levels.ERROR)
    end
  end
  vim.fn.setqflist({}, "a", { id = open and open.id, idx = index })
  vim.fn.cursor(math.min(entry.lnum, vim.fn.line("$")), 1)
  vim.cmd("normal! ^zvzz")
  layers.redraw()
end

---@param review hutch.Review
local function items_of(state, review)
  local items = {}
  state.files, state.turns = {}, review.turns
  for _, file in ipairs(review.files) do
    local buf = vim.fn.bufadd(buffers.file_in(state.root, file.path))
    state.files[buf] = file
    for _, hunk in ipairs(file.hunks) do
      local who, prompt = M.origin(hunk, review.turns)
      local size = hunk.kind == "lines" and ("+%d −%d"):format(#hunk.newLines, #hunk.oldLines) or ""
      local words = vim.tbl_filter(function(part)
        return part ~= ""
      end, { size, vim.trim(M.note(file, hunk)), who, prompt })
      table.insert(items, {
        bufnr = buf,
        lnum = hunk.line,
        text = table.concat(words, "  "),
        user_data = { id = hunk.id },
      })
    end
  end
  return items
end

--- The index in `items` of hunk `id`, or of the first that followed it in `before`.
local function successor(id, before, items)
  local places, passed = {}, false
  for index, item in ipairs(items) do
    places[item.user_data.id] = index
  end
  for _, entry in ipairs(before) do
    passed = passed or entry.user_data.id == id
    if passed and places[entry.user_data.id] then
      return places[entry.user_data.id]
    end
  end
  return 1
end

local function fill(state, review)
  local before, items = entries(), items_of(state, review)
  if not state.id or vim.fn.getqflist({ id = state.id }).id == 0 then
    vim.fn.setqflist({}, " ", { title = "Hutch review", nr = "$" })
    state.id = vim.fn.getqflist({ id = 0 }).id
  end
  local selected = before[vim.fn.getqflist({ id = state.id, idx = 0 }).idx]
  local index = successor(selected and selected.user_data.id, before, items)
  local row = in_list_window() and vim.fn.line(".")
  vim.fn.setqflist({}, "r", { id = state.id, items = items, idx = index })
  if row then
    vim.fn.cursor(row, 1)
  end
  local answered = state.answered
  if
    not answered or vim.iter(items):any(function(item)
      return item.user_data.id == answered.id
    end)
  then
    return
  end
  state.answered = nil
  if #items == 0 then
    M.close()
  elseif not row and answered.buf == api.nvim_get_current_buf() and vim.fn.mode() == "n" then
    go_to(successor(answered.id, before, items))
  end
end

--- One request at a time, however fast an agent works.
function M.reload()
  local state = open
  if not state or not state.id then
    return
  elseif state.loading then
    state.outdated = true
    return
  end
  state.loading, state.outdated = true, false
  client.execute("hutch.review", { workspace = state.root }, function(_, review)
    state.loading = false
    if review and state == open then
      fill(state, review)
    end
    if state.outdated then
      M.reload()
    end
  end)
end

--- The first hunk of the current file, if it has one.
local function first_index()
  for index, entry in ipairs(entries()) do
    if entry.bufnr == api.nvim_get_current_buf() then
      return index
    end
  end
  return 1
end

local function show(root, review)
  if review.hidden then
    return text.notify("The setting `review` is off here.")
  elseif #review.files == 0 and #review.comments == 0 then
    M.close()
    return text.notify("Nothing waits for review.")
  end
  open = { root = root, files = {}, turns = {}, id = is_current() and open and open.id or nil }
  fill(open, review)
  for _, buf in ipairs(buffers.files()) do
    vim.b[buf].hutch_inline = nil
  end
  layers.redraw()
  local count = #entries()
  if count == 0 then
    return text.notify(("Only %s left."):format(text.count(#review.comments, "comment")))
  end
  local index = first_index()
  vim.cmd("botright copen " .. math.min(count, 6))
  go_to(index)
  text.notify(("%s. :Hutch keep, reject, comment or next."):format(text.count(count, "hunk")))
end

function M.open()
  local function load(state)
    local root = state.workspaces[1].workspace
    local function loaded(review)
      show(root, review)
    end
    client.execute("hutch.review", { workspace = root }, client.or_report(loaded))
  end
  client.request("hutch/state", { workspace = buffers.workspace() }, client.or_report(load))
end

function M.close()
  if open and open.id then
    vim.fn.setqflist({}, "r", { id = open.id, items = {} })
  end
  if is_current() then
    vim.cmd.cclose({ mods = { emsg_silent = true } })
  end
  open = nil
  layers.redraw()
end

--- The workspace under review, as a URI.
---@return string?
function M.root()
  return open and open.root
end

---@return string[]
function M.ids()
  return vim.tbl_map(function(entry)
    return entry.user_data.id
  end, entries())
end

--- A listed file that its buffer cannot stand for: it is deleted, binary or a link.
---@param buf integer
---@return hutch.ReviewFile?, hutch.Turn[]?
function M.file_without_text(buf)
  local file = open and open.files[buf]
  local is_whole = file and vim.iter(file.hunks):any(function(hunk)
    return hunk.kind == "whole"
  end)
  if open and file and (is_whole or file.change == "deleted") then
    return file, open.turns
  end
end

--- The one that the list points at, or else the first.
---@param ids string[]
---@return string?
function M.selected_among(ids)
  local entry = open and entries()[vim.fn.getqflist({ id = open.id, idx = 0 }).idx]
  return entry and vim.list_contains(ids, entry.user_data.id) and entry.user_data.id or ids[1]
end

--- In the list's own window, the hunks on some rows, or with `whole` all those of their files.
---@param first integer
---@param last integer
---@param whole boolean
---@return string[]?
function M.ids_on_rows(first, last, whole)
  if not in_list_window() then
    return nil
  end
  local all, ids, files = entries(), {}, {}
  for _, entry in ipairs(vim.list_slice(all, first, last)) do
    files[entry.bufnr] = true
  end
  for row, entry in ipairs(all) do
    if whole and files[entry.bufnr] or (first <= row and row <= last) then
      table.insert(ids, entry.user_data.id)
    end
  end
  return ids
end

--- Once this hunk has gone, move on to the next.
---@param id string
function M.answering(id)
  if open then
    open.answered = { id = id, buf = api.nvim_get_current_buf() }
  end
end

--- Move over `steps` hunks, backwards if negative, through all files and around.
---@param steps integer
function M.jump(steps)
  local all, buf, cursor = entries(), api.nvim_get_current_buf(), vim.fn.line(".")
  if not open or #all == 0 then
    return text.notify("Nothing waits for review.")
  end
  local selected = in_list_window() and cursor or vim.fn.getqflist({ id = open.id, idx = 0 }).idx
  -- Between two hunks, the cursor's place is a half.
  local place
  for index, entry in ipairs(all) do
    if entry.bufnr == buf then
      local line = math.min(entry.lnum, vim.fn.line("$"))
      if line == cursor and place ~= selected then
        place = index
      elseif line < cursor then
        place = index + 0.5
      end
      place = place or index - 0.5
    end
  end
  place = place or selected
  local index = ((steps > 0 and math.floor(place) or math.ceil(place)) + steps - 1) % #all + 1
  open.answered = nil
  api.nvim_echo({ { ("Hunk %d of %d"):format(index, #all) } }, false, {})
  go_to(index)
end

return M
