--- The one language server of this Neovim: starting it, losing it, and asking it things.
local config = require("hutch.config")
local text = require("hutch.ui.text")
local M = {}

---@alias hutch.Callback fun(failure: hutch.Error?, result: any)

---@class hutch.Connection
---@field client? vim.lsp.Client
---@field queue? function[] Requests that wait for the server to start; nil once it has.
---@field pending table<table, hutch.Callback>

---@type hutch.Connection?
local current

--- Why there is no server. Nothing but `restart` starts one while this is set.
---@type hutch.Error?
M.failure = nil

--- Nulls become nil, except in a conversation, which belongs to the agent.
local function without_nulls(value)
  if value == vim.NIL then
    return nil
  elseif type(value) == "table" then
    for key, item in pairs(value) do
      if key ~= "conversation" or item == vim.NIL then
        value[key] = without_nulls(item)
      end
    end
  end
  return value
end

---@param name string
---@param data? table
function M.announce(name, data)
  vim.api.nvim_exec_autocmds("User", { pattern = name, data = data, modeline = false })
end

--- Whoever waits for an answer gets `failure` in its place.
---@param connection hutch.Connection
---@param failure hutch.Error
local function abandon(connection, failure)
  local pending = connection.pending
  connection.pending = {}
  for _, callback in pairs(pending) do
    callback(failure)
  end
end

---@param connection hutch.Connection
---@param failure hutch.Error
local function lose(connection, failure)
  if current == connection and vim.v.exiting == vim.NIL then
    current, M.failure = nil, failure
    text.notify(text.explain(failure), vim.log.levels.ERROR)
    abandon(connection, vim.tbl_extend("force", failure, { shown = true }))
    M.announce("HutchServer")
  end
end

---@param connection hutch.Connection
local function launcher(connection)
  return function(dispatchers)
    local function on_exit(code, signal)
      -- Given the real status, Neovim would add a message of its own.
      dispatchers.on_exit(0, 0)
      local cause = signal ~= 0 and ("signal %d"):format(signal) or ("status %d"):format(code)
      local message = ("The server stopped (%s)."):format(cause)
      vim.schedule(function()
        lose(connection, { kind = "no-server", message = message, hint = "Run :Hutch restart." })
      end)
    end
    return vim.lsp.rpc.start(config.options.cmd, vim.tbl_extend("force", dispatchers, { on_exit = on_exit }))
  end
end

---@param connection hutch.Connection
---@param client vim.lsp.Client
local function on_init(connection, client)
  -- Hover would take over `K` in every file, and the plugin draws the lenses itself.
  client.server_capabilities.hoverProvider = nil
  client.server_capabilities.codeLensProvider = nil
  -- Neovim opens the waiting buffers right after this call, and they must come first.
  vim.schedule(function()
    local queue = connection.queue or {}
    connection.queue = nil
    for _, send in ipairs(queue) do
      send()
    end
    M.announce("HutchServer")
  end)
end

--- No buffer can be reloaded while the command-line window is open. Neovim runs handlers in a coroutine.
local function await_command_window()
  local thread = coroutine.running()
  while vim.fn.getcmdwintype() ~= "" do
    vim.api.nvim_create_autocmd("CmdwinLeave", {
      once = true,
      callback = function()
        vim.schedule(function()
          coroutine.resume(thread)
        end)
      end,
    })
    coroutine.yield()
  end
end

local handlers = {
  ["hutch/buffers"] = function()
    return { buffers = require("hutch.buffers").unsaved() }
  end,
  ["hutch/updateBuffers"] = function(_, params)
    await_command_window()
    return { results = vim.tbl_map(require("hutch.buffers").update, without_nulls(params).updates) }
  end,
  ["hutch/didChangeHistory"] = function(_, params)
    M.announce("HutchHistory", params)
  end,
  ["hutch/didRestore"] = function(_, params)
    M.announce("HutchRestore", without_nulls(params))
  end,
  ["hutch/unsavedBehind"] = function(_, params)
    -- A longer message would end in a hit-enter prompt, in the middle of typing.
    local offer = " :Hutch merge"
    local room = math.max(vim.v.echospace - #"Hutch: " - #offer, 1)
    text.notify(text.fit(params.message, room) .. offer, vim.log.levels.WARN)
  end,
  ["workspace/codeLens/refresh"] = function()
    require("hutch.views.layers").refresh()
    return vim.NIL
  end,
  ["window/showMessage"] = function(_, params)
    text.notify(params.message, ({ vim.log.levels.ERROR, vim.log.levels.WARN })[params.type])
  end,
}

local function start()
  ---@type hutch.Connection
  local connection = { queue = {}, pending = {} }
  current = connection
  local program = config.options.cmd[1]
  local id = vim.fn.executable(program) == 1
    and vim.lsp.start({
      name = "hutch",
      cmd = launcher(connection),
      root_dir = vim.uv.cwd(),
      init_options = vim.tbl_extend("force", config.options.settings, { plugin = true }),
      capabilities = { experimental = { hutchBehind = true } },
      -- Every request sends the waiting changes first, so nothing needs them sooner.
      flags = { debounce_text_changes = 500 },
      handlers = handlers,
      commands = {
        ["hutch.present"] = function(command)
          require("hutch.views.lens").present(command)
        end,
      },
      on_init = function(client)
        on_init(connection, client)
      end,
    }, {
      attach = false,
      silent = true,
      reuse_client = function()
        return false
      end,
    })
  connection.client = id and vim.lsp.get_client_by_id(id) or nil
  if not connection.client then
    local message = ("Cannot run %s."):format(program)
    lose(connection, { kind = "no-server", message = message, hint = "Install it, then :Hutch restart." })
  end
end

--- The client, started if need be; nil after a failure.
---@return vim.lsp.Client?
function M.ensure()
  if not current and not M.failure then
    start()
  end
  return current and current.client
end

--- The client, if its server has started.
---@return vim.lsp.Client?
function M.running()
  return current and not current.queue and current.client or nil
end

--- Whether a start has been tried.
function M.wanted()
  return current ~= nil or M.failure ~= nil
end

function M.restart()
  local old = current
  current, M.failure = nil, nil
  local client = old and old.client
  if old and client then
    client:stop()
    -- A restore may be under way, so only a server that hangs is ended by force.
    vim.defer_fn(function()
      client:stop(true)
    end, 10000)
    abandon(old, { kind = "no-server", message = "The server was restarted.", hint = "Try again." })
  end
  M.ensure()
end

--- `callback` is called exactly once, and never before this returns.
---@param method string
---@param params table
---@param callback hutch.Callback
function M.request(method, params, callback)
  local known = M.failure
  local client, connection = M.ensure(), current
  if not client or not connection then
    vim.schedule_wrap(callback)(known or vim.tbl_extend("force", M.failure, { shown = true }))
    return
  end
  local ticket = {}
  connection.pending[ticket] = callback
  local function answer(problem, result)
    if connection.pending[ticket] then
      connection.pending[ticket] = nil
      local failure = problem
        and (vim.tbl_get(problem, "data", "error") or { kind = "protocol", message = problem.message })
      callback(without_nulls(failure), without_nulls(result))
    end
  end
  local function send()
    -- A request that cannot be sent stays pending, and fails when the server's exit is noticed.
    local encoded, problem = pcall(client.request, client, method --[[@as any]], params, answer)
    if not encoded then
      vim.schedule_wrap(answer)({ message = ("Cannot send %s: %s"):format(method, problem) })
    end
  end
  if connection.queue then
    table.insert(connection.queue, send)
  else
    send()
  end
end

---@param command string Such as `hutch.list`.
---@param options table
---@param callback hutch.Callback
function M.execute(command, options, callback)
  M.request("workspace/executeCommand", { command = command, arguments = { options } }, callback)
end

--- A callback that shows a failure to the person, and passes a result on.
---@param on_result? fun(result: any)
---@return hutch.Callback
function M.or_report(on_result)
  return function(failure, result)
    if failure and not failure.shown then
      text.notify(text.explain(failure), vim.log.levels.ERROR)
    elseif not failure and on_result then
      on_result(result)
    end
  end
end

return M
