-- A small agent plugin: it reports each turn, and follows restores.
local hutch = require("hutch")
local agent = { session = "example", conversation = {} }

--- Append `answer` to the current buffer, as one turn.
function agent.reply(prompt, answer)
  local buf, session = vim.api.nvim_get_current_buf(), agent.session
  hutch.turn_begin({
    session = session,
    prompt = prompt,
    conversation = agent.conversation,
    reportsActions = true,
  })
  table.insert(agent.conversation, { role = "user", content = prompt })

  -- Change files only in the callback, once the checkpoint is durable.
  local paths = { vim.uri_from_bufnr(buf) }
  hutch.action_begin({ session = session, tool = "append", paths = paths }, function()
    vim.api.nvim_buf_set_lines(buf, -1, -1, true, { answer })
    hutch.action_end({ session = session })
    table.insert(agent.conversation, { role = "assistant", content = answer })
    hutch.turn_end({ session = session, conversation = agent.conversation, reply = answer })
  end)
end

vim.api.nvim_create_autocmd("User", {
  pattern = "HutchRestore",
  callback = function(event)
    if event.data.session == agent.session and event.data.conversation then
      agent.conversation = event.data.conversation
    end
  end,
})

return agent
