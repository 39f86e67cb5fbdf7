package patchproof;

import dalvik.system.DexClassLoader;
import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;

/** Tests a tree: Smoke [FRAMEWORK_CLASS JAR OUTPUT_DIRECTORY]. JAR contains this class again. */
public final class Smoke {
    private static int[] nothing;

    public static void main(String[] args) throws Exception {
        if (args.length == 0) Runtime.getRuntime().halt(0);
        ClassLoader boot = Object.class.getClassLoader();
        Class.forName(args[0], false, boot);
        new DexClassLoader(args[1], args[2], null, boot).loadClass("patchproof.Smoke").getMethod("fault").invoke(null);
        Thread collector = new Thread() {
            @Override
            public void run() {
                System.gc();
            }
        };
        collector.start();
        collector.join();
        printExecutableMappings();
        System.out.println("smoke passed");
        Runtime.getRuntime().halt(0);
    }

    private static void printExecutableMappings() throws IOException {
        BufferedReader maps = new BufferedReader(new FileReader("/proc/self/maps"));
        for (String line = maps.readLine(); line != null; line = maps.readLine()) {
            if (line.contains(" r-x") && line.contains(" /data/")) {
                System.out.println("executes" + line.substring(line.indexOf(" /data/")));
            }
        }
        maps.close();
    }

    /** Compiled code finds a null through SIGSEGV, which must come back as an exception. */
    public static int fault() {
        try {
            return nothing.length;
        } catch (NullPointerException expected) {
            return 0;
        }
    }
}
