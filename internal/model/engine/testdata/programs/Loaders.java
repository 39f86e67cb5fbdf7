import dalvik.system.*;
import java.io.*;
import java.lang.reflect.*;
import java.util.*;

/** What it prints is the same on every release. */
class Loaders extends Program {
    static final String SELF = System.getProperty("java.class.path");
    static final ClassLoader BOOT = Object.class.getClassLoader();

    static Object field(Object owner, String name) throws Exception {
        for (Class<?> c = owner.getClass();; c = c.getSuperclass()) {
            try {
                Field field = c.getDeclaredField(name);
                field.setAccessible(true);
                return field.get(owner);
            } catch (NoSuchFieldException declaredHigherUp) {
                continue;
            }
        }
    }

    static void showSecondCopy() throws Exception {
        ClassLoader apart = new DexClassLoader(SELF, folder, null, BOOT),
                    child = new DexClassLoader(SELF, folder, null, Loaders.class.getClassLoader());
        Class<?> copy = apart.loadClass("Program");
        p(copy == Program.class, copy.getClassLoader() == apart, child.loadClass("Program") == Program.class,
                apart.loadClass("java.lang.String") == String.class);
        p(field(field(apart, "pathList"), "definingContext") == apart, field(apart, "parent") == BOOT);
        apart.loadClass("No");
    }

    static void showBrokenFiles() throws Exception {
        File broken = new File(folder, "broken.jar");
        new FileOutputStream(broken).write(new byte[100]);
        Object list = field(new DexClassLoader(broken + ":" + folder + "/missing.jar", folder, null, BOOT), "pathList");
        Object[] elements = (Object[]) field(list, "dexElements");
        p(elements, field(elements[0], "dexFile"), Array.getLength(field(list, "dexElementsSuppressedExceptions")));
        DexFile.loadDex(broken.getPath(), folder + "/broken.dex", 0);
    }

    static void showDexFile() throws Exception {
        DexFile file = DexFile.loadDex(SELF, folder + "/self.dex", 0);
        ClassLoader loader = new ClassLoader(BOOT) {};
        p(Collections.list(file.entries()).contains("Reflection$Base"), file.loadClass("No", loader),
                file.loadClass("Program", loader).getClassLoader() == loader);
        p(file.loadClass("Reflection$Derived", loader));
    }

    static void showResources() throws Exception {
        ClassLoader loader = Loaders.class.getClassLoader();
        p(loader.getResourceAsStream("classes.dex").read(), loader.getResource("none"),
                loader.getResources("none").hasMoreElements());
    }
}
