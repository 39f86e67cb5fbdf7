package patchproof.loader;

import android.os.Build;
import dalvik.system.DexClassLoader;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import patchproof.probe.DexElements;

/** The dex and jar files of one directory, in order of name, and their compiled code. */
final class Code {
    static final boolean ON_DALVIK = Build.VERSION.SDK_INT < 21;
    /** Whether a class loader runs dex2oat with the slow "speed" filter. */
    static final boolean COMPILES_FULLY = !ON_DALVIK && Build.VERSION.SDK_INT <= 25;
    /** Whether a class loader runs a compiler at all. */
    static final boolean COMPILES = Build.VERSION.SDK_INT <= 28;

    final File directory;
    final File oatDirectory;

    Code(File directory) {
        this.directory = directory;
        // From API 26 the runtime ignores the directory that it is given, and uses this one.
        oatDirectory = new File(directory, "oat");
    }

    List<File> listFiles() {
        List<File> files = new ArrayList<File>();
        String[] names = directory.list();
        if (names != null) {
            Arrays.sort(names);
            for (String name : names) {
                if (name.endsWith(".dex") || name.endsWith(".jar")) {
                    files.add(new File(directory, name));
                }
            }
        }
        return files;
    }

    String getPath() {
        StringBuilder path = new StringBuilder();
        for (File file : listFiles()) {
            path.append(path.length() == 0 ? "" : ":").append(file.getPath());
        }
        return path.toString();
    }

    /** Opens the files in a loader of their own, and waits while it compiles them. */
    ClassLoader open() {
        return DexElements.open(new File(getPath()), oatDirectory);
    }

    /** Opens the files in a child of parent, and waits while it compiles them. */
    ClassLoader openAsChild(ClassLoader parent) {
        oatDirectory.mkdirs();
        return new DexClassLoader(getPath(), oatDirectory.getPath(), null, parent);
    }

    /** API 34 loads only code that is read-only. */
    void setReadOnly() throws IOException {
        for (File file : listFiles()) {
            if (!file.setReadOnly()) {
                throw new IOException("cannot make read-only: " + file);
            }
        }
    }

    /** Whether there is compiled code for each file. It may still be damaged. */
    boolean hasCompiledCode() {
        return countDexFiles(oatDirectory) >= listFiles().size();
    }

    private static int countDexFiles(File file) {
        File[] children = file.listFiles();
        int count = children == null && file.getName().endsWith("dex") && file.length() > 0 ? 1 : 0;
        for (int i = 0; children != null && i < children.length; i++) {
            count += countDexFiles(children[i]);
        }
        return count;
    }

    /** Runs dex2oat as a class loader on API 21 to 25 would, but with a filter of our choice. */
    boolean compile(String filter) throws IOException, InterruptedException {
        oatDirectory.mkdirs();
        for (File file : listFiles()) {
            File oat = new File(oatDirectory, file.getName().replace(".jar", ".dex"));
            File draft = new File(oat.getPath() + ".part");
            List<String> command = new ArrayList<String>(Arrays.asList(
                    System.getenv("ANDROID_ROOT") + "/bin/dex2oat", "--dex-file=" + file, "--oat-file=" + draft,
                    "--instruction-set=" + getInstructionSet(), "--compiler-filter=" + filter));
            if (Build.VERSION.SDK_INT >= 24) {
                // Without this marker the runtime rejects the oat file for duplicate classes.
                command.addAll(Arrays.asList("--runtime-arg", "-classpath", "--runtime-arg", "&"));
            }
            Process compiler = new ProcessBuilder(command).redirectErrorStream(true).start();
            Streams.copy(compiler.getInputStream(), new ByteArrayOutputStream());
            if (compiler.waitFor() != 0 || !draft.renameTo(oat)) {
                draft.delete();
                return false;
            }
        }
        return true;
    }

    private static String getInstructionSet() {
        String abi = Build.CPU_ABI;
        return abi.startsWith("arm64") ? "arm64" : abi.startsWith("arm") ? "arm" : abi;
    }
}
