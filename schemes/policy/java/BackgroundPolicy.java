package patchproof.loader;

import patchproof.probe.Files;

/**
 * Compiles on a worker thread, and loads a patch only when it has compiled code, complete or not. From API 29 it
 * never has any.
 */
public class BackgroundPolicy extends Policy {
    private Thread worker;

    @Override
    void onStored(Code code) {
        Files.delete(code.oatDirectory);
        code.open();
    }

    @Override
    ClassLoader open(final Code code) {
        if (code.hasCompiledCode()) {
            return code.open();
        }
        worker = new Thread("compile") {
            @Override
            public void run() {
                code.open();
            }
        };
        worker.start();
        return null;
    }

    @Override
    boolean isCompiling() {
        return worker != null && worker.isAlive();
    }
}
