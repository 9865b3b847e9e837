---@meta
--- Written by `python scripts/generate_types.py`. Do not edit. Lines, turns and hunks count from 1.
--- A null arrives as nil.

---@class hutch.Action
---@field action integer
---@field tool string
---@field paths string[]
---@field open boolean
---@field files hutch.FileChange[]
---@field command? string
---@field failed boolean

---@class hutch.BaseText
---@field text? string
---@field turn? integer

---@class hutch.Blame
---@field lines hutch.BlamedLine[]
--- Each turn that `lines` names, without its files.
---@field turns hutch.Turn[]

---@class hutch.BlamedLine
---@field line integer
---@field turn? integer
---@field uncertain boolean

--- A warning, with a `code` for programs.
---@class hutch.Caution
---@field code string
---@field text string
---@field paths string[]

---@class hutch.Checked
---@field ok boolean
---@field problems string[]
--- Those that the problems affect.
---@field checkpoints string[]

---@class hutch.Checkpoint
---@field name string
---@field createdAt string

---@class hutch.Choice
--- The answer to send.
---@field value string|boolean
--- A word or two, for a button.
---@field label string
--- What it will really do here.
---@field effect string

---@class hutch.Conflict
---@field path string
---@field reason string
--- First and last line of each conflict in the present text.
---@field lines [integer, integer][]
---@field whitespaceOnly boolean
---@field unsaved boolean
---@field uncertain boolean

---@class hutch.Diff
---@field files hutch.FileDiff[]
---@field skipped hutch.Skipped[]

---@class hutch.DirtyBuffer
---@field uri string
---@field text string

---@class hutch.Failure
---@field session string
---@field event string
---@field message string
---@field at string

---@class hutch.FileBlame
---@field lines hutch.BlamedLine[]
--- Each turn that `lines` names, without its files.
---@field turns hutch.Turn[]
---@field workspace? string

---@class hutch.FileChange
---@field path string
---@field change "added"|"modified"|"deleted"
---@field uncertain boolean

---@class hutch.FileDiff
---@field path string
---@field change "added"|"modified"|"deleted"
---@field binary boolean
--- The new side is a buffer's text.
---@field unsaved boolean
---@field oldMode? string
--- Type and permissions in octal, such as `100644` or `120777`; None where the file is absent.
---@field newMode? string
---@field oldText? string
--- None where the file is absent or binary.
---@field newText? string
---@field hunks hutch.Hunk[]

---@class hutch.FileHunks
--- The active turns whose changes to the file stand, newest first, without their files.
---@field turns hutch.Turn[]
---@field hunks hutch.PlacedHunk[]
--- The next redo, if it would change this file.
---@field redo? hutch.PastRestore
---@field workspace? string

---@class hutch.FileLog
---@field path string
---@field versions hutch.Version[]

---@class hutch.Handoff
---@field session string
---@field updatedAt string
---@field ageSeconds integer
---@field stale boolean
--- The session's last turn had no proper end.
---@field died boolean
---@field task string
---@field step string
---@field stepTitle string
---@field workItem string
---@field notes string
---@field lastPrompt string
---@field modifiedFiles string[]
---@field lastCommit string
---@field branch string

---@class hutch.History
---@field turns hutch.Turn[]
---@field checkpoints hutch.Checkpoint[]
---@field restores hutch.PastRestore[]
--- How many older turns `limit` left out.
---@field earlier integer

--- One run of changed lines, without context or line ends. An empty side lies before its start.
---@class hutch.Hunk
---@field hunk integer
---@field oldStart integer
---@field oldLines string[]
---@field newStart integer
---@field newLines string[]
---@field oldWords hutch.Words[]
---@field newWords hutch.Words[]

---@class hutch.PastRestore
---@field checkpoint string
---@field operation string
---@field target string
---@field session? string
---@field createdAt string
---@field redoable boolean

---@class hutch.PathChoice
---@field path string
---@field choice string

--- A turn's hunk where it stands in the present text. With no lines, it lies before `line`.
---@class hutch.PlacedHunk
---@field turn integer
---@field hunk integer
---@field line integer
---@field lines integer
---@field oldLines string[]
---@field words hutch.Words[]

---@class hutch.Problem
---@field kind string
---@field message string
---@field hint string

---@class hutch.Pruned
---@field dryRun boolean
---@field turns integer[]
---@field restores string[]
---@field freedBytes integer
---@field stores hutch.StoreInfo[]
---@field totalBytes integer

--- To answer, plan again with `option` set to a choice's value, or `option[path]` if it has a path.
---@class hutch.Question
---@field option string
---@field path? string
---@field text string
---@field choices hutch.Choice[]
--- What the options have already said.
---@field answer? string|boolean
--- Nothing can be written until it is answered. If it is not so, the first choice is the default.
---@field blocks boolean

--- The answer to an event. `turn` is None if the event belonged to no turn, or checkpoints are off.
---@class hutch.Recorded
---@field turn? integer
---@field action? integer
--- Paths that this checkpoint could not capture.
---@field skipped hutch.Skipped[]

---@class hutch.Restored
---@field outcome "applied"|"planned"|"conflict"|"nothing"|"stale"
---@field operation string
---@field target string
--- The state just before this restore; only once applied.
---@field checkpoint? string
---@field session? string
---@field scope "code"|"conversation"|"both"
--- The turns taken back or brought back, wholly or in part.
---@field turns integer[]
--- What the restore does to each file (on a conflict, would do to the others).
---@field files hutch.FileChange[]
--- Those of `files` in which someone else's edits stay.
---@field kept string[]
---@field uncertain hutch.FileChange[]
--- With the outcome `conflict`, what stopped it; otherwise what was settled as asked.
---@field conflicts hutch.Conflict[]
---@field skipped hutch.Skipped[]
---@field warnings string[]
---@field conversation? any[]
---@field resume? string
--- From the present to the result, if asked for.
---@field diffs? hutch.FileDiff[]
--- What it would do, on one line: "Revert hunk 2 of cart.py from turn 4, 'Add coupons'".
---@field title string
--- The same for the outcome: "Reverted hunk 2 of …", or "Nothing to undo".
---@field summary string
---@field questions hutch.Question[]
--- `warnings`, with their codes.
---@field cautions hutch.Caution[]
--- The later turns of other sessions, which a rewind leaves.
---@field laterTurns integer[]
--- Given as `expect`, it lets through this very plan and no other.
---@field planId string

---@class hutch.RootStatus
---@field root string
--- The store's folder; None before the first checkpoint.
---@field store? string
---@field enabled boolean
---@field storeBytes integer
---@field capturedFiles integer
--- The newest active turn.
---@field turn? integer
---@field openTurns integer[]
--- The redo stack, next first.
---@field redo hutch.PastRestore[]
---@field pendingRestore? string
--- Since the last checkpoint.
---@field changes hutch.FileChange[]
---@field unsaved string[]
---@field unprotected hutch.Skipped[]
--- Checkpoints that failed in the last day.
---@field failures hutch.Failure[]
---@field workspace string

---@class hutch.Session
---@field session string
---@field agent? string
---@field live boolean
---@field turns integer
---@field openTurn? integer
---@field lastSeenAt string
---@field continues? string

---@class hutch.Sessions
---@field sessions hutch.Session[]

---@class hutch.Skipped
---@field path string
---@field reason string

---@class hutch.State
---@field workspaces (hutch.RootStatus|hutch.UnreadableRoot)[]

---@class hutch.Status
---@field root string
--- The store's folder; None before the first checkpoint.
---@field store? string
---@field enabled boolean
---@field storeBytes integer
---@field capturedFiles integer
--- The newest active turn.
---@field turn? integer
---@field openTurns integer[]
--- The redo stack, next first.
---@field redo hutch.PastRestore[]
---@field pendingRestore? string
--- Since the last checkpoint.
---@field changes hutch.FileChange[]
---@field unsaved string[]
---@field unprotected hutch.Skipped[]
--- Checkpoints that failed in the last day.
---@field failures hutch.Failure[]

---@class hutch.StoreInfo
---@field root? string
---@field store string
---@field bytes integer
--- Its workspace is gone.
---@field orphaned boolean
---@field removed boolean

---@class hutch.Turn
---@field turn integer
---@field session string
---@field agent? string
---@field prompt string
---@field state "open"|"done"|"interrupted"
---@field active boolean
---@field startedAt string
---@field finishedAt? string
---@field touchedVia "structured"|"shell-diff"
---@field files hutch.FileChange[]
--- The session's newest active turn when this one began.
---@field parent? integer
--- Why the turn cannot be rewound, if one of its checkpoints failed.
---@field failure? string
--- Given by `show` only.
---@field actions? hutch.Action[]
--- What a rewind would have to leave out. Given by `show` only.
---@field skipped? hutch.Skipped[]
---@field addedLines? integer
--- Line counts are given by `show`, and by `list` with `stats`.
---@field removedLines? integer
--- The agent's last message.
---@field reply? string

--- The fields of its status are empty.
---@class hutch.UnreadableRoot
---@field root string
--- The store's folder; None before the first checkpoint.
---@field store? string
---@field enabled boolean
---@field storeBytes integer
---@field capturedFiles integer
--- The newest active turn.
---@field turn? integer
---@field openTurns integer[]
--- The redo stack, next first.
---@field redo hutch.PastRestore[]
---@field pendingRestore? string
--- Since the last checkpoint.
---@field changes hutch.FileChange[]
---@field unsaved string[]
---@field unprotected hutch.Skipped[]
--- Checkpoints that failed in the last day.
---@field failures hutch.Failure[]
---@field workspace string
---@field error hutch.Problem

---@class hutch.Version
--- `restore` with this and the path brings the version back.
---@field checkpoint string
---@field change "added"|"modified"|"deleted"
--- `first` is the file as Hutch first saw it.
---@field author "first"|"person"|"agent"|"uncertain"|"git"|"restore"
---@field turn? integer
---@field at string
---@field size? integer
---@field unsaved boolean

--- A changed run of characters: `line` of the file, code points `start` (from 0) up to `end`.
---@class hutch.Words
---@field line integer
---@field start integer
---@field end integer

---@class hutch.InitParams
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]
---@field confirm? boolean

---@class hutch.SaveParams
---@field name string
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]
---@field confirm? boolean

---@class hutch.ForgetParams
---@field name string
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]
---@field confirm? boolean

---@class hutch.ListParams
---@field all? boolean
---@field session? string
---@field limit? integer
---@field stats? boolean
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]
---@field confirm? boolean

---@class hutch.ShowParams
---@field turn integer|string
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]
---@field confirm? boolean

---@class hutch.SessionsParams
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]
---@field confirm? boolean

---@class hutch.StatusParams
---@field scan? boolean
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]
---@field confirm? boolean

---@class hutch.DiffParams
---@field turn integer|string
---@field to? string
---@field paths? string[]
---@field path? string
---@field show? boolean
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]
---@field confirm? boolean

---@class hutch.BlameParams
---@field path string
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]
---@field confirm? boolean

---@class hutch.LogParams
---@field path string
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]
---@field confirm? boolean

---@class hutch.ExportParams
---@field session string
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]
---@field confirm? boolean

---@class hutch.RewindParams
---@field turn integer|string
---@field dryRun? boolean
---@field scope? string
---@field paths? string[]
---@field path? string
---@field hunks? integer[]
---@field hunk? integer
---@field onConflict? string
---@field resolutions? table<string, string>|hutch.PathChoice[]
---@field uncertain? string
---@field session? string
---@field conversation? any[]
---@field diffs? boolean
---@field expect? string
---@field allSessions? boolean
---@field past? string
---@field force? boolean
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]
---@field confirm? boolean

---@class hutch.UndoParams
---@field dryRun? boolean
---@field scope? string
---@field paths? string[]
---@field path? string
---@field hunks? integer[]
---@field hunk? integer
---@field onConflict? string
---@field resolutions? table<string, string>|hutch.PathChoice[]
---@field uncertain? string
---@field session? string
---@field conversation? any[]
---@field diffs? boolean
---@field expect? string
---@field allSessions? boolean
---@field past? string
---@field force? boolean
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]
---@field confirm? boolean

---@class hutch.RevertParams
---@field turn integer|string
---@field dryRun? boolean
---@field scope? string
---@field paths? string[]
---@field path? string
---@field hunks? integer[]
---@field hunk? integer
---@field onConflict? string
---@field resolutions? table<string, string>|hutch.PathChoice[]
---@field uncertain? string
---@field session? string
---@field conversation? any[]
---@field diffs? boolean
---@field expect? string
---@field allSessions? boolean
---@field past? string
---@field force? boolean
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]
---@field confirm? boolean

---@class hutch.RestoreParams
---@field checkpoint integer|string
---@field dryRun? boolean
---@field scope? string
---@field paths? string[]
---@field path? string
---@field hunks? integer[]
---@field hunk? integer
---@field onConflict? string
---@field resolutions? table<string, string>|hutch.PathChoice[]
---@field uncertain? string
---@field session? string
---@field conversation? any[]
---@field diffs? boolean
---@field expect? string
---@field allSessions? boolean
---@field past? string
---@field force? boolean
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]
---@field confirm? boolean

---@class hutch.RedoParams
---@field dryRun? boolean
---@field scope? string
---@field paths? string[]
---@field path? string
---@field hunks? integer[]
---@field hunk? integer
---@field onConflict? string
---@field resolutions? table<string, string>|hutch.PathChoice[]
---@field uncertain? string
---@field session? string
---@field conversation? any[]
---@field diffs? boolean
---@field expect? string
---@field allSessions? boolean
---@field past? string
---@field force? boolean
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]
---@field confirm? boolean

---@class hutch.RecoverParams
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]
---@field confirm? boolean

---@class hutch.HandoffParams
---@field session? string
---@field action? string
---@field file? string
---@field task? string
---@field step? string
---@field stepTitle? string
---@field workItem? string
---@field notes? string
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]
---@field confirm? boolean

---@class hutch.PruneParams
---@field dryRun? boolean
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]
---@field confirm? boolean

---@class hutch.CheckParams
---@field full? boolean
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]
---@field confirm? boolean

---@class hutch.StateRequest
---@field workspace? string

---@class hutch.HunksRequest
---@field uri string
---@field turn? integer|string
---@field text? string

---@class hutch.BaseTextRequest
---@field uri string
---@field turn? integer|string
---@field text? string

---@class hutch.BlameRequest
---@field uri string
---@field text? string

---@class hutch.TurnBeginRequest
---@field session string
---@field prompt? string
---@field agent? string
---@field conversation? any[]
---@field reportsActions? boolean
---@field editsBuffers? boolean
---@field id? string
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]

---@class hutch.TurnEndRequest
---@field session string
---@field conversation? any[]
---@field interrupted? boolean
---@field id? string
---@field reply? string
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]

---@class hutch.ActionBeginRequest
---@field session string
---@field tool string
---@field id? string
---@field paths? string[]
---@field path? string
---@field messageCount? integer
---@field command? string
---@field mayBeDenied? boolean
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]

---@class hutch.ActionEndRequest
---@field session string
---@field id? string
---@field failed? boolean
---@field durationMs? integer
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]

---@class hutch.SessionEndRequest
---@field session string
---@field workspace? string
---@field buffers? hutch.DirtyBuffer[]

---@class hutch.ServerCommands
--- Make the store and take the first checkpoint.
---@field ["hutch.init"] fun(params: hutch.InitParams): hutch.Status
--- Take a checkpoint and give it a name.
---@field ["hutch.save"] fun(params: hutch.SaveParams): hutch.Checkpoint
--- Remove a saved name.
---@field ["hutch.forget"] fun(params: hutch.ForgetParams): hutch.Checkpoint
--- The newest `limit` turns, oldest first. Never waits.
---@field ["hutch.list"] fun(params: hutch.ListParams): hutch.History
--- One turn, with its actions. Never waits.
---@field ["hutch.show"] fun(params: hutch.ShowParams): hutch.Turn
--- Every session that has been heard from. Never waits.
---@field ["hutch.sessions"] fun(params: hutch.SessionsParams): hutch.Sessions
--- The present, and what is not protected.
---@field ["hutch.status"] fun(params: hutch.StatusParams): hutch.Status
--- What turn `7`, action `7.2` or restore `r3` did; with `to`, from a checkpoint to one or `now`.
---@field ["hutch.diff"] fun(params: hutch.DiffParams): hutch.Diff
--- The turn behind each line of a file.
---@field ["hutch.blame"] fun(params: hutch.BlameParams): hutch.Blame
--- Every recorded version of a file, oldest first. Never waits.
---@field ["hutch.log"] fun(params: hutch.LogParams): hutch.FileLog
--- The session's active turns, as the lines of a `checkpoints.jsonl`.
---@field ["hutch.export"] fun(params: hutch.ExportParams): table<string, any>[]
--- Back to just before turn `7` or action `"7.2"`.
---@field ["hutch.rewind"] fun(params: hutch.RewindParams): hutch.Restored
--- Take back the newest turn.
---@field ["hutch.undo"] fun(params: hutch.UndoParams): hutch.Restored
--- Take back turn `7`, action `"7.2"` or restore `"r3"` alone.
---@field ["hutch.revert"] fun(params: hutch.RevertParams): hutch.Restored
--- Exactly as at `7`, `"7.2"`, `"7.end"`, `"r3"`, a saved name, or an id from `log`.
---@field ["hutch.restore"] fun(params: hutch.RestoreParams): hutch.Restored
--- Reverse the newest restore that has not been redone.
---@field ["hutch.redo"] fun(params: hutch.RedoParams): hutch.Restored
--- Finish a restore that was interrupted.
---@field ["hutch.recover"] fun(params: hutch.RecoverParams): hutch.Restored
--- What a session has left for the next one.
---@field ["hutch.handoff"] fun(params: hutch.HandoffParams): hutch.Handoff|table<string, any>|nil
--- Drop the history that the retention settings no longer keep.
---@field ["hutch.prune"] fun(params: hutch.PruneParams): hutch.Pruned
--- Look for damage in the store.
---@field ["hutch.check"] fun(params: hutch.CheckParams): hutch.Checked

---@class hutch.ServerRequests
--- The status of every root, or of the one asked for. Nothing is scanned.
---@field ["hutch/state"] fun(params: hutch.StateRequest): hutch.State
--- Where the hunks of `turn`, or of the file's five newest turns, stand now.
---@field ["hutch/hunks"] fun(params: hutch.HunksRequest): hutch.FileHunks
--- The present text without the hunks of `turn`, by default the file's newest.
---@field ["hutch/baseText"] fun(params: hutch.BaseTextRequest): hutch.BaseText
--- The turn behind each line of a file.
---@field ["hutch/blame"] fun(params: hutch.BlameRequest): hutch.FileBlame
--- The agent begins to work on a prompt.
---@field ["hutch/turnBegin"] fun(params: hutch.TurnBeginRequest): hutch.Recorded
--- The agent has finished its turn, and `reply` is its last message.
---@field ["hutch/turnEnd"] fun(params: hutch.TurnEndRequest): hutch.Recorded
--- The agent is about to run a tool.
---@field ["hutch/actionBegin"] fun(params: hutch.ActionBeginRequest): hutch.Recorded
--- A tool has finished. This ends the newest open action that fits all that is given.
---@field ["hutch/actionEnd"] fun(params: hutch.ActionEndRequest): hutch.Recorded
--- The agent has gone. Its open turn counts as interrupted.
---@field ["hutch/sessionEnd"] fun(params: hutch.SessionEndRequest): hutch.Recorded
