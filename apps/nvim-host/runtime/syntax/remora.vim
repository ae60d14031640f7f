" Code in the panel's messages. A fence that is never closed ends with its message.
syntax region RemoraCode start=/^\s*```/ end=/^\s*```\s*$/ end=/^\ze▌/
syntax match RemoraCode /`[^`]\+`/
syntax sync maxlines=200
let b:current_syntax = "remora"
