--- Code lenses, and running what they and the code actions offer.
local client = require("hutch.client")
local config = require("hutch.config")
local marks = require("hutch.review.marks")
local text = require("hutch.ui.text")
local M = {}

local namespace = vim.api.nvim_create_namespace("hutch.lens")

local function draw(buf, lenses)
  local rows = {}
  for _, lens in ipairs(lenses) do
    local row, title = lens.range.start.line, text.fit(lens.command.title, 60)
    rows[row] = rows[row] or {}
    if not vim.list_contains(rows[row], title) then
      table.insert(rows[row], title)
    end
  end
  for row, titles in pairs(rows) do
    vim.api.nvim_buf_set_extmark(buf, namespace, math.min(row, vim.api.nvim_buf_line_count(buf) - 1), 0, {
      virt_text = { { "  " .. table.concat(titles, " · "), "HutchLens" } },
      hl_mode = "combine",
      -- Before diagnostics and blame, which would push it off the screen.
      priority = 100,
    })
  end
end

---@type hutch.Layer
M.layer = {
  namespace = namespace,
  method = "textDocument/codeLens",
  params = function(buf)
    -- An open review says all that the lenses would.
    local is_on = config.options.lens and not marks.is_on(buf)
    return is_on and { textDocument = { uri = vim.uri_from_bufnr(buf) } } or nil
  end,
  draw = draw,
}

--- Run a `hutch.present` command.
---@param command lsp.Command
function M.present(command)
  local wanted = command.arguments[1] --[[@as { command: string, options: table }]]
  if wanted.command == "hutch.diff" then
    require("hutch.views.inline").show(wanted.options.turn)
  elseif wanted.command == "hutch.keep" then
    local function tell(kept)
      text.notify(kept.summary .. ".")
    end
    client.execute(wanted.command, wanted.options, client.or_report(tell))
  else
    require("hutch.restore").preview(wanted.command, wanted.options)
  end
end

local function at_cursor()
  local position = { line = vim.fn.line(".") - 1, character = 0 }
  return {
    textDocument = { uri = vim.uri_from_bufnr(0) },
    range = { start = position, ["end"] = position },
    context = { diagnostics = {} },
  }
end

--- Find the options with which a command is offered at the cursor, if it is.
---@param command string
---@param on_options fun(options: table?)
function M.offered(command, on_options)
  local function search(actions)
    for _, action in ipairs(actions or {}) do
      if action.command.arguments[1].command == command then
        return on_options(action.command.arguments[1].options)
      end
    end
    on_options(nil)
  end
  client.request("textDocument/codeAction", at_cursor(), client.or_report(search))
end

--- Offer what can be done at the cursor.
function M.choose()
  local function title(action)
    return text.fit(action.title, 80)
  end
  local function offer(actions)
    if not actions or #actions == 0 then
      return text.notify("No turn has changed this file.")
    end
    vim.ui.select(actions, { prompt = "Hutch", kind = "hutch.action", format_item = title }, function(action)
      if action then
        M.present(type(action.command) == "table" and action.command or action)
      end
    end)
  end
  client.request("textDocument/codeAction", at_cursor(), client.or_report(offer))
end

return M
