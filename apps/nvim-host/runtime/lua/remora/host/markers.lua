-- The files that mark a project's root, from the languages' descriptors. `npm test -- markers -u` writes this file.
return {
  "pyproject.toml",
  "setup.py",
  "package.json",
  "go.mod",
  "Cargo.toml",
}
