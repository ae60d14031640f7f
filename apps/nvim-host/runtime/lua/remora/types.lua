---@meta
-- The host's wire types, as far as the plugin reads them. packages/protocol defines them. JSON's null arrives as nil.

---@alias remora.Status "DORMANT"|"QUEUED"|"RUNNING"|"WAITING"|"ORPHANED"

---@class remora.Agent
---@field id string
---@field name string
---@field qualified_name string
---@field node_type string
---@field file_path string
---@field start_line integer
---@field end_line integer
---@field start_column integer
---@field end_column integer
---@field name_line integer
---@field parent_id? string
---@field status remora.Status
---@field unread integer

---@class remora.MessageContent
---@field type "message"|"file_changed"|"dependency_changed"|"diagnostic"
---@field summary string
---@field message? string
---@field old_signature? string
---@field new_signature? string

---@class remora.Message
---@field from_name string
---@field content remora.MessageContent
---@field read boolean
---@field created_at number

---@class remora.Note
---@field id string
---@field text string
---@field author string
---@field shared boolean
---@field stale boolean
---@field file? string
---@field warning? string Why git will not carry it

---@class remora.Link
---@field id string
---@field name string
---@field relation "parent"|"caller"|"test"|"callee"|"learned"|"declaration"|"implementation"
---@field certain boolean
---@field file_path string
---@field line integer

---@class remora.ChatMessage
---@field role "user"|"assistant"
---@field content string
---@field lines? string[] The plugin's own: the content, once it has been laid out

---@class remora.AgentDetail: remora.Agent
---@field last_activated? number
---@field inbox remora.Message[]
---@field links remora.Link[]
---@field contracts? remora.Link[]
---@field unchecked? {path: string, reason: string}[] Why it can have no callers
---@field notes remora.Note[]
---@field chat_history remora.ChatMessage[]
---@field question? string

---@class remora.TurnEvent
---@field type "text"|"reasoning"|"tool_call"|"tool_result"|"usage"|"notice"
---@field text? string
---@field name? string
---@field input? unknown
---@field content? string
---@field is_error? boolean
---@field message? string

---@class remora.TurnResult
---@field mechanical? integer
---@field broken? {path: string, line: integer, column: integer, summary: string, certain: boolean}[]
---@field unchecked? {path: string, reason: string}[]
---@field output string
---@field changes {path: string}[]
---@field proposal_id? string
---@field needs_review? string
---@field question? string
---@field notices string[]

---@class remora.Proposal
---@field id string
---@field agent_id string
---@field summary string
---@field status "pending"|"accepted"|"rejected"|"undone"
---@field paths string[]
---@field created_at number

---@class remora.ProposalDetail: remora.Proposal
---@field needs_review? string
---@field changes {path: string, current: string, merged: string, conflict: boolean}[]

---@class remora.Change
---@field id string
---@field path string
---@field name string
---@field node_type string
---@field change "added"|"removed"|"modified"|"renamed"|"moved"
---@field old_path? string
---@field old_name? string
---@field old_signature? string
---@field new_signature? string
---@field old_lines? integer[]
---@field lines? integer[]
---@field without remora.LineEdit[] Turns its file's text into that text without this change
---@field breaks integer
---@field notes string[]
---@field remark? string

---@class remora.ChangeList
---@field changes remora.Change[]
---@field files {path: string, text: string, base?: string}[]
---@field broken {path: string, line: integer, column: integer, summary: string, certain: boolean}[]
---@field unchecked {path: string, reason: string}[]
---@field warnings string[]
---@field hides_seen boolean

---@class remora.Applied
---@field proposal_id string
---@field files {path: string, target: "buffer"|"disk", saved: boolean}[]
---@field notices string[]

---@class remora.LineEdit
---@field start_line integer
---@field count integer
---@field lines string[]

---@class remora.Failure
---@field message string
---@field code? string Such as "conflict", "cancelled" or "disconnected"

---@class remora.Range
---@field start_line integer
---@field end_line integer
