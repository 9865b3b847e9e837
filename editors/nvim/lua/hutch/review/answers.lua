--- Keeping, rejecting and commenting. They work whether or not a review is open.
local buffers = require("hutch.buffers")
local client = require("hutch.client")
local list = require("hutch.review.list")
local restore = require("hutch.restore")
local text = require("hutch.ui.text")
local api = vim.api
local M = {}

---@alias hutch.Extent "hunk"|"file"|"all"

local function workspace()
  return vim.fn.win_gettype() == "quickfix" and list.root() or buffers.workspace()
end

local function tell(message, level)
  -- A longer message would end in a hit-enter prompt.
  text.notify(text.fit(message, math.max(vim.v.echospace - #"Hutch: ", 1)), level)
end

--- Whether the call's lines touch `count` lines from `line`. What lies past the end counts as the last line.
---@param call hutch.Call
local function touches(call, line, count)
  local first = math.min(line, vim.fn.line("$"))
  return first <= call.last and call.first < first + math.max(count, 1)
end

--- The current file's review, if the person is still at that text when it comes.
---@param on_review fun(review: hutch.FileReview)
local function with_file(on_review)
  local buf, tick, lsp = api.nvim_get_current_buf(), vim.b.changedtick, client.running()
  if not buffers.is_file(buf) then
    return tell("That works in a file, or in the review's list.", vim.log.levels.ERROR)
  elseif vim.bo.modified and not (lsp and vim.lsp.buf_is_attached(buf, lsp.id)) then
    return tell("Hutch cannot see this unsaved text. Save it first.", vim.log.levels.ERROR)
  end
  local function answer(review)
    if buf ~= api.nvim_get_current_buf() or tick ~= vim.b.changedtick then
      return tell("The buffer changed meanwhile. Try again.", vim.log.levels.WARN)
    end
    on_review(review)
  end
  client.request("hutch/review", { uri = vim.uri_from_bufnr(buf) }, client.or_report(answer))
end

--- Hunks are named by id wherever they were shown, so that a newer one is never answered unseen.
---@param call hutch.Call
---@param extent hutch.Extent
---@param on_choice fun(options: table)
local function choose(call, extent, on_choice)
  local uri = extent == "all" and list.root() or workspace()
  local function chosen(ids)
    if #ids == 0 then
      return tell("No pending hunk here. :Hutch review lists them.")
    end
    list.answering(ids[#ids])
    on_choice({ workspace = uri, ids = ids })
  end
  if extent == "all" and list.root() then
    return chosen(list.ids())
  elseif extent == "all" then
    return on_choice({ workspace = uri, all = true })
  end
  local listed = list.ids_on_rows(call.first, call.last, extent == "file")
  if listed then
    return chosen(listed)
  end
  with_file(function(review)
    local without_text, ids = list.file_without_text(api.nvim_get_current_buf()), {}
    local file = without_text or review.files[1]
    for _, hunk in ipairs(file and file.hunks or {}) do
      if extent == "file" or without_text or touches(call, hunk.line, #hunk.newLines) then
        table.insert(ids, hunk.id)
      end
    end
    -- Hunks that share line 1, such as a rename and an edit, are answered one at a time.
    chosen(extent == "hunk" and call.first == call.last and { list.selected_among(ids) } or ids)
  end)
end

local function keep(options)
  local function done(kept)
    tell(kept.summary .. ".", kept.outcome == "stale" and vim.log.levels.WARN or nil)
  end
  client.execute("hutch.keep", options, client.or_report(done))
end

---@param extent hutch.Extent
---@return fun(call: hutch.Call)
function M.keep(extent)
  return function(call)
    choose(call, extent, keep)
  end
end

function M.unkeep()
  keep({ workspace = workspace(), undo = true })
end

--- More than a hunk shows its plan first.
---@param extent hutch.Extent
---@return fun(call: hutch.Call)
function M.reject(extent)
  return function(call)
    choose(call, extent, function(options)
      local run = extent == "hunk" and restore.apply or call.restore
      run("hutch.reject", options)
    end)
  end
end

---@param call hutch.Call
function M.comment(call)
  local uri = vim.uri_from_bufnr(0)
  local function add(said)
    if said and vim.trim(said) ~= "" then
      local lines = call.last - call.first + 1
      local options = { workspace = uri, path = uri, line = call.first, lines = lines, text = said }
      local function done()
        tell("The comment goes with your next prompt.")
      end
      client.execute("hutch.commentAdd", options, client.or_report(done))
    end
  end
  if call.argument then
    add(call.argument)
  else
    vim.ui.input({ prompt = "Comment for the agent: " }, add)
  end
end

---@param call hutch.Call
function M.uncomment(call)
  with_file(function(review)
    local ids = {}
    for _, comment in ipairs(review.comments) do
      if touches(call, comment.line, comment.lines) then
        table.insert(ids, comment.id)
      end
    end
    if #ids == 0 then
      return tell("No comment is on this line.")
    end
    local function done()
      tell(("Removed %s."):format(text.count(#ids, "comment")))
    end
    client.execute("hutch.commentRemove", { workspace = workspace(), ids = ids }, client.or_report(done))
  end)
end

function M.yank_comments()
  local register = vim.v.register
  local function yank(found)
    if #found.comments == 0 then
      return tell("No comment is waiting.")
    end
    vim.fn.setreg(register, found.markdown, "l")
    tell(("Yanked %s as Markdown."):format(text.count(#found.comments, "comment")))
  end
  client.execute("hutch.commentList", { workspace = workspace() }, client.or_report(yank))
end

return M
