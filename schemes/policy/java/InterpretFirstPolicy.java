package patchproof.loader;

import android.util.Log;
import java.io.IOException;
import patchproof.probe.Files;

/** Waits at start-up only for the quick interpret-only filter, and compiles fully behind it. */
public class InterpretFirstPolicy extends Policy {
    @Override
    void onStored(Code code) {
        Files.delete(code.oatDirectory);
    }

    @Override
    ClassLoader open(final Code code) throws IOException, InterruptedException {
        boolean interpreted = Code.COMPILES_FULLY && !code.hasCompiledCode() && code.compile("interpret-only");
        ClassLoader loader = code.open();
        if (interpreted) {
            new Thread("compile") {
                @Override
                public void run() {
                    try {
                        code.compile("speed");
                    } catch (IOException | InterruptedException e) {
                        Log.w("interpret-first", "the patch stays interpreted", e);
                    }
                }
            }.start();
        }
        return loader;
    }
}
