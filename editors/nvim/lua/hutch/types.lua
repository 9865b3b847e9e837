---@meta
--- The server's JSON, as far as the plugin reads it. A null arrives as nil.

---@class hutch.Error
---@field kind string
---@field message string
---@field hint? string
---@field choices? string[]
---@field shown? boolean The person has been told already.

---@class hutch.FileChange
---@field path string
---@field change "added"|"modified"|"deleted"

---@class hutch.Skipped
---@field path string
---@field reason string

---@class hutch.Turn
---@field turn integer
---@field session string
---@field agent? string
---@field prompt string
---@field state "open"|"done"|"interrupted"
---@field startedAt string
---@field files hutch.FileChange[]
---@field failure? string
---@field addedLines? integer
---@field removedLines? integer

---@class hutch.Words
---@field line integer
---@field start integer
---@field end integer

---@class hutch.Hunk
---@field oldStart integer
---@field oldLines string[]
---@field oldWords hutch.Words[]
---@field newStart integer
---@field newLines string[]
---@field newWords hutch.Words[]

---@class hutch.FileDiff: hutch.FileChange
---@field binary boolean
---@field oldMode? string
---@field newMode? string
---@field oldText? string
---@field newText? string
---@field hunks hutch.Hunk[]

---@class hutch.PlacedHunk
---@field turn integer
---@field hunk integer
---@field line integer
---@field lines integer
---@field oldLines string[]
---@field words hutch.Words[]

---@class hutch.Conflict: hutch.Skipped
---@field lines integer[][]
---@field whitespaceOnly boolean
---@field uncertain boolean

---@class hutch.Restored
---@field outcome "applied"|"planned"|"conflict"|"nothing"
---@field operation string
---@field target string
---@field session? string
---@field scope "code"|"conversation"|"both"
---@field turns integer[]
---@field files hutch.FileChange[]
---@field kept string[]
---@field uncertain hutch.FileChange[]
---@field conflicts hutch.Conflict[]
---@field skipped hutch.Skipped[]
---@field warnings string[]
---@field conversation? any[]
---@field resume? string
---@field diffs? hutch.FileDiff[]

---@class hutch.Status
---@field workspace string
---@field root string
---@field store? string
---@field enabled boolean
---@field turn? integer
---@field openTurns integer[]
---@field redo table[]
---@field pendingRestore? string
---@field failures { message: string, at: string }[]
