packages:
  - packages/*
  - apps/*
  - bench

onlyBuiltDependencies:
  - better-sqlite3
  - esbuild

# Only their .wasm files are used, so their native builds never run.
ignoredBuiltDependencies:
  - "tree-sitter-python"
  - "tree-sitter-javascript"
  - "tree-sitter-typescript"
  - "tree-sitter-go"
  - "tree-sitter-ruby"
  - "tree-sitter-php"
  - "tree-sitter-c-sharp"
  - "tree-sitter-bash"
  - "tree-sitter-java"
  - "tree-sitter-c"
  - "tree-sitter-cpp"
  - "tree-sitter-rust"
  - "@tree-sitter-grammars/tree-sitter-lua"

# It reads imports through TypeScript's JavaScript API, which TypeScript 7 lacks.
packageExtensions:
  dependency-cruiser:
    dependencies:
      typescript: ^5.9.0

catalog:
  "@agentclientprotocol/sdk": ^2.12.0
  "@anthropic-ai/claude-agent-sdk": 0.3.358
  "@clack/prompts": ^1.9.0
  "@modelcontextprotocol/sdk": ^1.32.3
  "@tree-sitter-grammars/tree-sitter-lua": ^0.4.1
  "@types/better-sqlite3": ^9.6.0
  "@types/picomatch": ^4.0.0
  "@types/write-file-atomic": ^4.0.3
  better-sqlite3: 12.11.1
  commander: ^14.0.0
  diff: ^10.0.1
  execa: ^9.6.0
  jsonc-parser: ^3.3.1
  neovim: ^5.5.0
  openai: ^6.49.0
  picomatch: ^4.0.3
  smol-toml: ^1.9.1
  tree-sitter-bash: ^0.25.1
  tree-sitter-c-sharp: ^0.24.0
  tree-sitter-c: ^0.24.1
  tree-sitter-cpp: ^0.23.4
  tree-sitter-go: ^0.25.0
  tree-sitter-java: ^0.23.5
  tree-sitter-javascript: ^0.25.0
  tree-sitter-php: ^0.24.2
  tree-sitter-python: ^0.25.0
  tree-sitter-ruby: ^0.23.1
  tree-sitter-rust: ^0.24.0
  tree-sitter-typescript: ^0.23.2
  undici: ^7.30.4
  vscode-jsonrpc: ^10.0.2
  # Exact: packages/swarm reads syntax trees from its memory.
  web-tree-sitter: 0.27.2
  write-file-atomic: ^6.0.0
  yaml: ^2.9.1
  zod: ^4.6.7
