" The chat window's Markdown. It needs no parser: code is coloured by the syntax files that Neovim ships.
" b:remora_fences maps each word that opens a fence in this chat to its syntax file's name.
let s:fence = '\z(`\{3,}\|\~\{3,}\)'
" A fence that is never closed ends with its message.
let s:end = 'end=/^\s*\z1[`~]*\s*$/ end=/^\ze▌/'
execute 'syntax region RemoraCode matchgroup=RemoraMuted start=/^\s*' .. s:fence .. '[^`]*$/ keepend ' .. s:end

let s:included = {}
for [s:word, s:name] in items(get(b:, 'remora_fences', {}))
  let s:cluster = '@remoraIn_' .. substitute(s:name, '\W', '_', 'g')
  if !has_key(s:included, s:name)
    let s:included[s:name] = 1
    syntax case match
    execute 'silent! syntax include' s:cluster 'syntax/' .. s:name .. '.vim'
    unlet! b:current_syntax
  endif
  execute 'syntax region remoraFenced matchgroup=RemoraMuted start=/^\s*' .. s:fence .. '\s*\V' .. s:word
        \ .. '\m\%([ :,{][^`]*\)\=$/ keepend contains=' .. s:cluster s:end
endfor

" The included files have set these for themselves.
syntax case match
syntax sync clear
syntax sync match remoraSync grouphere NONE /^▌/
syntax sync maxlines=2000

syntax match RemoraHeading /^ \{,3}#\{1,6} .*/
syntax match RemoraMuted /^\s*\zs\%([-*+]\|\d\+[.)]\|>\)\ze /
syntax match RemoraMuted /^ \{,3}\%(-\{3,}\|\*\{3,}\)\s*$/
syntax match RemoraLink /[[:alnum:]_.\/@-]\@1<![[:alnum:]_.\/@-]*\.\a\w*:\d\+\%([:-]\d\+\)\=/
syntax match RemoraLink /\[[^][]\+\]([^() ]\+)/
syntax region RemoraItalic matchgroup=RemoraMuted start=/[[:alnum:]*]\@1<!\*\ze[[:alpha:]]/ end=/[^ ,(*]\@1<=\*\w\@!/ oneline concealends
syntax region RemoraBold matchgroup=RemoraMuted start=/\w\@1<!\*\*\ze[^ *]/ end=/[^ ]\@1<=\*\*\w\@!/ oneline concealends
      \ contains=remoraInline,RemoraLink
syntax region remoraInline matchgroup=RemoraMuted start=/`\@1<!\z(``\=\)`\@!/ end=/\z1/ oneline concealends contains=RemoraLink
highlight default link remoraInline RemoraCode

let b:current_syntax = "remora-chat"
