package patchproof.loader;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;

/** Hooks each changed method, on Dalvik. */
public class HookShim extends HotShim {
    @Override
    void check(File patch) throws IOException {
        if (!Code.ON_DALVIK) {
            throw new IOException("methods can be hooked only on Dalvik");
        }
    }

    /** A line names the class, those of the new code, the bridge and the backup, and the method. */
    @Override
    void install(ClassLoader patch, String[][] index) throws ReflectiveOperationException {
        Hooks.clear();
        for (String[] line : index) {
            Class<?> target = patch.loadClass(line[0]);
            Bodies bodies = (Bodies) patch.loadClass(line[1]).newInstance();
            Method backup = Class.forName(line[3], true, patch).getDeclaredMethods()[0];
            Hook hook = line[4].startsWith("<init>") ? Hook.follow(bodies, line[4]) : Hook.replace(bodies, line[4]);
            Hooks.set(target, line[4], Class.forName(line[2], true, patch), backup, hook);
        }
    }
}
