--- `:Hutch` and its completion.
local answers = require("hutch.review.answers")
local asking = require("hutch.views.asking")
local buffers = require("hutch.buffers")
local client = require("hutch.client")
local config = require("hutch.config")
local diffs = require("hutch.views.diffs")
local inline = require("hutch.views.inline")
local marks = require("hutch.review.marks")
local restore = require("hutch.restore")
local review = require("hutch.review.list")
local text = require("hutch.ui.text")
local watch = require("hutch.watch")
local M = {}

---@class hutch.Call
---@field argument? string
---@field turn? integer The argument of a command that takes a `number`.
---@field count integer
---@field first integer The range's first line, or else the cursor's.
---@field last integer
---@field restore fun(command: string, options: table) With its plan first, or after `!` without.

---@class hutch.Command
---@field run fun(call: hutch.Call)
---@field takes? "turn"|"number"|"checkpoint"|"name"|"text"|"switch"
---@field in_file? boolean
---@field ranged? boolean

local function on_turn(command, title)
  return function(call)
    if call.argument then
      call.restore(command, { workspace = buffers.workspace(), turn = call.argument })
    else
      restore.pick_turn(command, title)
    end
  end
end

local function with_checkpoint(call, prompt, on_name)
  if call.argument then
    on_name(call.argument, buffers.workspace())
  else
    restore.pick_checkpoint(prompt, on_name)
  end
end

local function announce(verb, checkpoint)
  text.notify(('%s "%s".'):format(verb, text.fit(checkpoint.name, 45)))
end

--- A name that is refused is offered again, with the reason.
local function ask_and_save(workspace, refused, reason)
  local prompt = (reason and text.printable(reason) .. " " or "") .. "Checkpoint name: "
  vim.ui.input({ prompt = prompt, default = refused }, function(name)
    if name and name ~= "" then
      client.execute("hutch.save", { workspace = workspace, name = name }, function(failure, checkpoint)
        if failure and (failure.kind == "name-taken" or failure.kind == "usage") then
          return ask_and_save(workspace, name, failure.message)
        end
        client.or_report(function()
          announce("Saved", checkpoint)
        end)(failure)
      end)
    end
  end)
end

local function name_checkpoint(command, verb, name, workspace)
  local function done(checkpoint)
    announce(verb, checkpoint)
  end
  client.execute(command, { workspace = workspace, name = name }, client.or_report(done))
end

local function save(call)
  if call.argument then
    name_checkpoint("hutch.save", "Saved", call.argument, buffers.workspace())
  else
    ask_and_save(buffers.workspace())
  end
end

--- The hunk of the turn shown inline, else that of the newest turn there.
local function revert_hunk()
  local cursor, uri, shown = vim.fn.line("."), vim.uri_from_bufnr(0), vim.b.hutch_inline
  inline.hunks(false, function(hunks)
    local under = vim.tbl_filter(function(hunk)
      local first, last = inline.rows(hunk)
      return first <= cursor and cursor <= last
    end, hunks)
    local own = vim.tbl_filter(function(hunk)
      return not vim.list_contains(hunk.otherLines, cursor)
    end, under)
    local hunk = vim.iter(own):find(function(each)
      return each.turn == shown
    end) or own[1] or under[1]
    if not hunk then
      return text.notify("No hunk under the cursor. :Hutch next finds one.")
    end
    restore.apply("hutch.revert", { workspace = uri, path = uri, turn = hunk.turn, hunk = hunk.hunk })
  end)
end

local function switch(option)
  return function(call)
    config.options[option] = call.argument == "on" or (not call.argument and not config.options[option])
    require("hutch.views.layers").redraw()
    text.notify(("%s %s."):format(option, config.options[option] and "on" or "off"))
  end
end

--- Among pending hunks while a review is open, and else among those of this file's turns.
local function jump(direction)
  return function(call)
    if marks.is_on(0) then
      review.jump(direction * call.count)
    elseif buffers.is_file(0) then
      inline.jump(direction * call.count)
    else
      text.notify("That works in a file's buffer, or in a review.", vim.log.levels.ERROR)
    end
  end
end

---@type table<string, hutch.Command>
local COMMANDS = {
  review = {
    takes = "switch",
    run = function(call)
      (call.argument == "off" and review.close or review.open)()
    end,
  },
  keep = { ranged = true, run = answers.keep("hunk") },
  ["keep-file"] = { run = answers.keep("file") },
  ["keep-all"] = { run = answers.keep("all") },
  unkeep = { run = answers.unkeep },
  reject = { ranged = true, run = answers.reject("hunk") },
  ["reject-file"] = { run = answers.reject("file") },
  ["reject-all"] = { run = answers.reject("all") },
  comment = { takes = "text", in_file = true, ranged = true, run = answers.comment },
  uncomment = { in_file = true, ranged = true, run = answers.uncomment },
  comments = { run = answers.yank_comments },
  rewind = { takes = "turn", run = on_turn("hutch.rewind", "Rewind to before") },
  revert = { takes = "turn", run = on_turn("hutch.revert", "Revert one turn") },
  reapply = { takes = "turn", run = on_turn("hutch.reapply", "Reapply a turn") },
  merge = {
    in_file = true,
    run = function(call)
      require("hutch.views.lens").offered("hutch.reapply", function(options)
        if not options then
          return text.notify("No turn has changed this file under unsaved text.")
        end
        call.restore("hutch.reapply", options)
      end)
    end,
  },
  ["revert-hunk"] = { in_file = true, run = revert_hunk },
  ["revert-file"] = {
    takes = "number",
    in_file = true,
    run = function(call)
      local uri = vim.uri_from_bufnr(0)
      local function revert(turn)
        call.restore("hutch.revert", { workspace = uri, path = uri, turn = turn })
      end
      if call.turn then
        return revert(call.turn)
      end
      inline.hunks(nil, function(hunks)
        revert(hunks[1].turn)
      end)
    end,
  },
  undo = {
    run = function(call)
      call.restore("hutch.undo", { workspace = buffers.workspace() })
    end,
  },
  redo = {
    run = function()
      restore.apply("hutch.redo", { workspace = buffers.workspace() })
    end,
  },
  recover = {
    run = function()
      restore.apply("hutch.recover", { workspace = buffers.workspace() })
    end,
  },
  save = { takes = "name", run = save },
  restore = {
    takes = "checkpoint",
    run = function(call)
      with_checkpoint(call, "Restore", function(name, workspace)
        call.restore("hutch.restore", { workspace = workspace, checkpoint = name })
      end)
    end,
  },
  ["restore-file"] = {
    takes = "checkpoint",
    in_file = true,
    run = function(call)
      with_checkpoint(call, "Restore this file from", function(name, uri)
        call.restore("hutch.restore", { workspace = uri, path = uri, checkpoint = name })
      end)
    end,
  },
  forget = {
    takes = "checkpoint",
    run = function(call)
      with_checkpoint(call, "Forget", function(name, workspace)
        name_checkpoint("hutch.forget", "Forgot", name, workspace)
      end)
    end,
  },
  inline = {
    takes = "number",
    in_file = true,
    run = function(call)
      if vim.b.hutch_inline and not call.turn then
        inline.hide()
      else
        inline.show(call.turn)
      end
    end,
  },
  next = { run = jump(1) },
  prev = { run = jump(-1) },
  split = {
    takes = "number",
    in_file = true,
    run = function(call)
      diffs.split(call.turn)
    end,
  },
  diff = {
    takes = "turn",
    run = function(call)
      diffs.turn(call.argument)
    end,
  },
  log = { in_file = true, run = asking.log },
  grep = {
    takes = "text",
    run = function(call)
      asking.grep(call.argument)
    end,
  },
  bisect = {
    takes = "text",
    run = function(call)
      asking.bisect(call.argument)
    end,
  },
  actions = { in_file = true, run = require("hutch.views.lens").choose },
  lens = { takes = "switch", run = switch("lens") },
  blame = { takes = "switch", run = switch("blame") },
  restart = { run = watch.restart },
}

---@return string?
local function misuse(name, argument, has_range)
  local command = COMMANDS[name]
  if not command then
    return ("Unknown command `%s`. See :help :Hutch."):format(text.fit(name, 30))
  elseif has_range and not command.ranged then
    return ("`%s` takes no range."):format(name)
  elseif argument and not command.takes then
    return ("`%s` takes no argument."):format(name)
  elseif argument and command.takes == "number" and not (argument:match("^%d+$") and #argument < 10) then
    return ("`%s` takes a turn's number."):format(name)
  elseif argument and command.takes == "switch" and argument ~= "on" and argument ~= "off" then
    return ("`%s` takes `on` or `off`."):format(name)
  elseif command.in_file and not buffers.is_file(0) then
    return ("`%s` works in a file's buffer."):format(name)
  end
end

---@param given { args: string, bang: boolean, count: integer, range: integer?, line1: integer?, line2: integer? }
function M.run(given)
  local name, rest = vim.trim(given.args):match("^(%S*)%s*(.*)$")
  name = name ~= "" and name or "rewind"
  local argument = rest ~= "" and rest or nil
  local problem = misuse(name, argument, (given.range or 0) > 0)
  if problem then
    return text.notify(problem, vim.log.levels.ERROR)
  end
  COMMANDS[name].run({
    argument = argument,
    turn = tonumber(argument),
    count = math.max(given.count, 1),
    first = given.line1 or vim.fn.line("."),
    last = given.line2 or vim.fn.line("."),
    restore = given.bang and restore.apply or restore.preview,
  })
end

--- Completion cannot be asynchronous, so it waits a moment for the server.
local function history()
  local answered, answer = false, nil
  client.execute("hutch.list", { workspace = buffers.workspace(), limit = 50 }, function(_, result)
    answered, answer = true, result
  end)
  vim.wait(1000, function()
    return answered
  end, 5)
  return answer or { turns = {}, checkpoints = {} }
end

---@return string[]
local function arguments(kind)
  if kind == "switch" then
    return { "on", "off" }
  elseif kind == "checkpoint" then
    return vim.tbl_map(function(checkpoint)
      return checkpoint.name
    end, history().checkpoints)
  elseif kind == "turn" or kind == "number" then
    local function number(turn)
      return tostring(turn.turn)
    end
    return vim.iter(history().turns):rev():map(number):totable()
  end
  return {}
end

---@param word string The word that is being completed.
---@param line string The command line up to the cursor.
---@return string[]
function M.complete(word, line)
  local name, typed = line:match("Hu%a*!?%s+(%S+)%s+(.*)$")
  local known = name and arguments(COMMANDS[name] and COMMANDS[name].takes)
    or vim.fn.sort(vim.tbl_keys(COMMANDS))
  typed = typed or word
  -- A checkpoint's name can be several words, and only the last is replaced.
  return vim
    .iter(known)
    :map(function(candidate)
      return vim.startswith(candidate, typed) and candidate:sub(#typed - #word + 1) or nil
    end)
    :totable()
end

return M
