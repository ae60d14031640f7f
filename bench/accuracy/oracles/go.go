// What go/ast and go/types say about a module. Usage: go run go.go ROOT EVERY, with the files' paths on stdin.
// References are taken from every EVERY-th package, as built for this platform. The output is described in ../compare.ts.
package main

import (
	"encoding/json"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

type object = map[string]any

var fileSet = token.NewFileSet()

func main() {
	root := os.Args[1]
	every, _ := strconv.Atoi(os.Args[2])
	input, _ := io.ReadAll(os.Stdin)
	check(os.Chdir(root))
	build.Default.CgoEnabled = false

	var files, sampled, folders []string
	var definitions, references []object
	packages := map[string][]*ast.File{}
	for _, path := range strings.Split(string(input), "\n") {
		file, err := parser.ParseFile(fileSet, filepath.Join(root, path), nil, parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		files = append(files, path)
		definitions = append(definitions, definitionsIn(file, path)...)
		if built, _ := build.Default.MatchFile(filepath.Dir(path), filepath.Base(path)); built {
			key := filepath.Dir(path) + " " + file.Name.Name
			if packages[key] == nil {
				folders = append(folders, key)
			}
			packages[key] = append(packages[key], file)
		}
	}

	config := types.Config{Importer: importer.ForCompiler(fileSet, "source", nil), Error: func(error) {}}
	for index := 0; index < len(folders); index += every {
		info := types.Info{Uses: map[*ast.Ident]types.Object{}, Defs: map[*ast.Ident]types.Object{}}
		config.Check(folders[index], fileSet, packages[folders[index]], &info)
		for _, file := range packages[folders[index]] {
			sampled = append(sampled, place(root, file.Pos(), "")["path"].(string))
			references = append(references, referencesIn(root, file, &info)...)
		}
	}
	check(json.NewEncoder(os.Stdout).Encode(object{
		"files": files, "sampled": sampled, "definitions": definitions, "references": references,
	}))
}

func definitionsIn(file *ast.File, path string) (found []object) {
	add := func(name *ast.Ident, group string, node ast.Node) {
		found = append(found, object{
			"path": path, "name": name.Name, "group": group,
			"line": line(name.Pos()), "startLine": line(node.Pos()), "endLine": line(node.End()),
		})
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if node.Recv == nil {
				add(node.Name, "function", node)
			} else {
				add(node.Name, "method", node)
			}
		case *ast.TypeSpec:
			add(node.Name, "type", node)
			if declared, ok := node.Type.(*ast.InterfaceType); ok {
				for _, field := range declared.Methods.List {
					for _, name := range field.Names {
						add(name, "method", field)
					}
				}
			}
		}
		return true
	})
	return found
}

func referencesIn(root string, file *ast.File, info *types.Info) (found []object) {
	ast.Inspect(file, func(node ast.Node) bool {
		name, ok := node.(*ast.Ident)
		if !ok {
			return true
		}
		reference := place(root, name.Pos(), name.Name)
		target := info.Uses[name]
		switch target.(type) {
		case *types.Func, *types.TypeName:
			reference["targets"] = []object{place(root, target.Pos(), target.Name())}
		default:
			if _, declares := info.Defs[name]; declares || target != nil {
				return true
			}
			reference["targets"] = nil
		}
		found = append(found, reference)
		return true
	})
	return found
}

func place(root string, pos token.Pos, name string) object {
	position := fileSet.PositionFor(pos, false)
	path, _ := filepath.Rel(root, position.Filename)
	return object{"path": path, "name": name, "line": position.Line, "column": position.Column - 1}
}

func line(pos token.Pos) int { return fileSet.PositionFor(pos, false).Line }

func check(err error) {
	if err != nil {
		panic(err)
	}
}
