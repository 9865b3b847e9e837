--- Questions to history: a file's versions, a search, and bisect.
local api = vim.api
local buffers = require("hutch.buffers")
local client = require("hutch.client")
local config = require("hutch.config")
local panel = require("hutch.ui.panel")
local text = require("hutch.ui.text")
local M = {}

local MOST_MATCHES = 500
local AUTHORS = { first = "first seen", person = "you" }

--- Open a version, read-only, in a new tab.
local function open(workspace, checkpoint, path, line)
  local function show(file)
    if not file.text then
      return text.notify("That version is not text.")
    end
    local buf = panel.new()
    panel.name(buf, text.printable(("%s/%s"):format(checkpoint, file.path)))
    panel.set_text(buf, vim.split(file.text:gsub("\r?\n$", ""), "\r?\n"))
    vim.b[buf].hutch_workspace = workspace
    vim.cmd("tab sbuffer " .. buf)
    vim.bo[buf].filetype = vim.filetype.match({ filename = file.path }) or ""
    api.nvim_win_set_cursor(0, { math.min(line, api.nvim_buf_line_count(buf)), 0 })
    panel.map(buf, "q", "Close", vim.cmd.close)
  end
  local options = { workspace = workspace, checkpoint = checkpoint, path = path }
  client.execute("hutch.cat", options, client.or_report(show))
end

---@param items { label: string, run: function }[]
local function choose(prompt, items, if_none)
  if #items == 0 then
    return text.notify(if_none)
  end
  local function label(item)
    return text.fit(item.label, vim.o.columns - 8)
  end
  vim.ui.select(items, { prompt = prompt, format_item = label }, function(item)
    if item then
      item.run()
    end
  end)
end

function M.log()
  local uri = vim.uri_from_bufnr(0)
  local function list(log)
    local items = {}
    for version in vim.iter(log.versions):rev() do
      local by = version.turn and "turn " .. version.turn or AUTHORS[version.author] or version.author
      table.insert(items, {
        label = ("%s, %s, %s"):format(version.change, by, text.age(version.at)),
        run = function()
          open(uri, version.checkpoint, uri, 1)
        end,
      })
    end
    choose("Versions of this file", items, "No version of this file is recorded.")
  end
  client.execute("hutch.log", { workspace = uri, path = uri }, client.or_report(list))
end

---@param pattern? string By default, the word under the cursor.
function M.grep(pattern)
  local workspace = buffers.workspace()
  local function list(found)
    local items = {}
    for _, match in ipairs(found.matches) do
      table.insert(items, {
        label = ("%s (%s): %s"):format(match.path, match.story, vim.trim(match.text)),
        run = function()
          open(workspace, match.checkpoint, match.path, match.line)
        end,
      })
    end
    for _, said in ipairs(found.turns) do
      table.insert(items, {
        label = ("turn %d, %s: %s"):format(said.turn, said.field, said.text),
        run = function()
          require("hutch.views.diffs").turn(tostring(said.turn))
        end,
      })
    end
    local prompt = found.more > 0 and ("In history (%d more not shown)"):format(found.more) or "In history"
    choose(prompt, items, "Nothing in history matches.")
  end
  local wanted = pattern or vim.fn.expand("<cword>")
  if wanted == "" then
    return text.notify("`grep` takes a pattern.", vim.log.levels.ERROR)
  end
  local options = { workspace = workspace, pattern = wanted, fixed = not pattern, limit = MOST_MATCHES }
  client.execute("hutch.grep", options, client.or_report(list))
end

---@param command? string For the shell, after `--in-place` if that is wanted.
function M.bisect(command)
  local rest = command and command:match("^%-%-in%-place%s+(.+)")
  if not command then
    return text.notify("`bisect` takes a command, such as pytest -x.", vim.log.levels.ERROR)
  end
  local beside = vim.fs.joinpath(vim.fs.dirname(vim.fn.exepath(config.options.cmd[1])), "hutch")
  local program = vim.fn.exepath(vim.startswith(beside, ".") and "hutch" or beside)
  program = program ~= "" and program or vim.fn.exepath("hutch")
  if program == "" then
    return text.notify("The hutch command was not found.", vim.log.levels.ERROR)
  end
  local words = rest and { program, "bisect", "--in-place", "--" } or { program, "bisect", "--" }
  vim.list_extend(words, vim.split(vim.o.shell .. " " .. vim.o.shellcmdflag, " ", { trimempty = true }))
  table.insert(words, rest or command)
  vim.cmd("botright new")
  vim.fn.jobstart(words, { term = true })
  vim.cmd("normal! G")
end

return M
