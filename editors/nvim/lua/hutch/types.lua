---@meta
--- What the plugin adds to the server's JSON. The rest is in generated_types.lua.

---@class hutch.Error
---@field kind string
---@field message string
---@field hint? string
---@field choices? string[]
---@field shown? boolean The person has been told already.

--- The plugin has its statuses from `hutch/state`, which adds the root's URI and what waits for review.
---@class hutch.Status
---@field workspace string
---@field pendingHunks integer
