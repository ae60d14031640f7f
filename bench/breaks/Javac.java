// Type-checks the current folder once for each line of input. One warm process is ten times as fast as running javac anew.
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import javax.tools.*;
import com.sun.source.util.JavacTask;

public class Javac {
  public static void main(String[] args) throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    Path root = Path.of("").toAbsolutePath();
    List<Path> sources = Files.walk(root).filter(path -> path.toString().endsWith(".java")).toList();
    List<String> options = List.of("-proc:none", "-Xmaxerrs", "10000", "--should-stop=ifError=FLOW");
    StandardJavaFileManager files = compiler.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
    for (Scanner input = new Scanner(System.in); input.hasNextLine(); input.nextLine()) {
      DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
      ((JavacTask) compiler.getTask(null, files, found, options, null, files.getJavaFileObjectsFromPaths(sources))).analyze();
      for (var it : found.getDiagnostics()) {
        if (it.getKind() != Diagnostic.Kind.ERROR) continue;
        Path path = root.relativize(Path.of(it.getSource().toUri()));
        String message = it.getMessage(Locale.ROOT).replaceAll("\\s+", " ");
        System.out.println(path + "\t" + it.getLineNumber() + "\t" + it.getCode() + "\t" + message);
      }
      System.out.println();
    }
  }
}
