package java.lang;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import patchproof.builtin.Host;

public class Runtime {
    private static final Runtime INSTANCE = new Runtime();
    private List<Thread> shutdownHooks;

    private Runtime() {}

    public static Runtime getRuntime() { return INSTANCE; }

    public native void halt(int status);

    public void exit(int status) {
        runShutdownHooks();
        halt(status);
    }

    private void runShutdownHooks() {
        List<Thread> hooks = shutdownHooks;
        shutdownHooks = null;
        if (hooks == null) {
            return;
        }
        for (Thread hook : hooks) {
            hook.start();
        }
        try {
            for (Thread hook : hooks) {
                hook.join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    public void addShutdownHook(Thread hook) {
        if (shutdownHooks == null) {
            shutdownHooks = new ArrayList<>();
        }
        shutdownHooks.add(hook);
    }

    public boolean removeShutdownHook(Thread hook) { return shutdownHooks != null && shutdownHooks.remove(hook); }

    /** The model runs one thread at a time. */
    public int availableProcessors() { return 1; }

    public native long maxMemory();

    /** The model's heap is always as large as it may become. */
    public long totalMemory() { return maxMemory(); }

    public native long freeMemory();

    public void gc() { Host.collectionCount++; }

    public void runFinalization() {}

    public void load(String path) { throw Host.lacks("native libraries (" + path + ")"); }

    public void loadLibrary(String name) { load(System.mapLibraryName(name)); }

    public Process exec(String command) throws IOException { return exec(command, null); }

    public Process exec(String command, String[] environment) throws IOException {
        return exec(command.trim().split("\\s+"), environment);
    }

    public Process exec(String[] command) throws IOException { return exec(command, null); }

    public Process exec(String[] command, String[] environment) throws IOException {
        return new ChildProcess(command, environment, false);
    }
}
