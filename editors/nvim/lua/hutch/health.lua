--- `:checkhealth hutch`.
local client = require("hutch.client")
local config = require("hutch.config")
local text = require("hutch.ui.text")
local health = vim.health
local M = {}

local function check_workspaces()
  local answer
  client.request("hutch/state", vim.empty_dict(), function(failure, result)
    answer = { failure = failure, result = result }
  end)
  local answered = vim.wait(10000, function()
    return answer ~= nil
  end, 10)
  if not answered then
    return health.error("The server does not answer.", "Run :Hutch restart.")
  elseif answer.failure then
    local log = "Its error output is in " .. vim.lsp.log.get_filename()
    return health.error(text.printable(answer.failure.message), { answer.failure.hint, log })
  end
  local lsp = client.running()
  health.ok(
    ("The server is running, version %s."):format(vim.tbl_get(lsp or {}, "server_info", "version") or "?")
  )
  for _, state in ipairs(answer.result.workspaces) do
    local root = text.printable(state.root)
    if not state.enabled then
      health.warn(root .. ": Hutch is turned off here.", "See `enabled` in its settings.")
    elseif state.store then
      health.ok(("%s: %s"):format(root, state.turn and "at turn " .. state.turn or "no active turn"))
    else
      health.info(root .. ": no history yet. `hutch doctor` shows which agents are connected.")
    end
    if state.pendingRestore then
      health.error(root .. ": a restore was interrupted.", "Run :Hutch recover.")
    end
    for _, failure in ipairs(state.failures) do
      health.warn(
        ("A checkpoint failed %s: %s"):format(text.age(failure.at), text.printable(failure.message))
      )
    end
  end
end

function M.check()
  health.start("Hutch")
  if vim.fn.has("nvim-0.11") == 0 then
    return health.error("Hutch needs Neovim 0.11 or later.")
  end
  for _, problem in ipairs(config.problems) do
    health.error(problem)
  end
  local program = config.options.cmd[1]
  if vim.fn.executable(program) == 0 then
    return health.error(("Cannot find `%s`."):format(program), {
      "Install Hutch as its README says, so that `hutch-ls` is on PATH,",
      'or say where it is: require("hutch").setup({ cmd = { "/path/to/hutch-ls" } }).',
      "Then run :Hutch restart.",
    })
  end
  health.ok("The server is " .. vim.fn.exepath(program))
  require("hutch.watch")
  check_workspaces()
end

return M
