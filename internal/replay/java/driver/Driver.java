package patchproof.replay;

import dalvik.system.BaseDexClassLoader;
import dalvik.system.DexClassLoader;
import dalvik.system.PathClassLoader;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;

/**
 * Stands in for the framework and the patch loader: Driver PACKAGE APK FOLDER SHIFT STEP...
 *
 * <p>FOLDER holds the jars and an empty folder "scratch". SHIFT is how many objects to allocate
 * first, which moves whatever a stale offset finds on the heap.
 */
public final class Driver {
    private static final int FIRST_STEP = 4, STATUS_KILLED = 128 + 9;

    private static String apk, folder;
    private static ClassLoader boot, current;
    private static Object[] ballast;
    /** The index of the probe's argument, or 0 between probes. */
    private static volatile int runningProbe;

    public static void main(String[] args) throws Exception {
        apk = args[1];
        folder = args[2];
        ballast = new Object[Integer.parseInt(args[3])];
        for (int i = 0; i < ballast.length; i++) {
            ballast[i] = new int[i % 16];
        }
        boot = ClassLoader.getSystemClassLoader().getParent();
        current = new PathClassLoader(apk, boot);
        String timeout = System.getProperty("replay.probeTimeoutMillis");
        if (timeout != null) {
            startWatchdog(Long.parseLong(timeout));
        }
        // A bare VM has no android.util.Log. This reaches the same log, in order with the VM's lines.
        Method log = System.class.getMethod("logI", String.class);
        for (int i = FIRST_STEP; i < args.length; i++) {
            log.invoke(null, args[0] + " step " + (i - FIRST_STEP));
            if (!changeLoader(args[i])) {
                runningProbe = i;
                System.out.println(Steps.probe(args[i], current));
                runningProbe = 0;
                System.out.flush();
            }
        }
        // An app's process is killed, and never shuts its VM down.
        Runtime.getRuntime().halt(0);
    }

    /** Ends the process as SIGKILL would if one probe runs for longer than timeoutMillis. */
    private static void startWatchdog(final long timeoutMillis) {
        new Thread() {
            @Override
            public void run() {
                try {
                    int probe;
                    do {
                        probe = runningProbe;
                        Thread.sleep(timeoutMillis);
                    } while (probe == 0 || probe != runningProbe);
                } catch (InterruptedException e) {
                    return;
                }
                Runtime.getRuntime().halt(STATUS_KILLED);
            }
        }.start();
    }

    /** Performs a loader step, or returns false for a probe. */
    private static boolean changeLoader(String step) throws Exception {
        String files = step.substring(step.indexOf('=') + 1);
        if (step.startsWith("prepend=")) {
            setElements(elements(open(files)), elements(current));
        } else if (step.startsWith("append=")) {
            setElements(elements(current), elements(open(files)));
        } else if (step.startsWith("replace=")) {
            setElements(elements(open(files)), new Object[0]);
        } else if (step.startsWith("parent=")) {
            field(ClassLoader.class, "parent").set(current, open(files));
        } else if (step.startsWith("newloader=")) {
            current = open(files);
        } else {
            return false;
        }
        return true;
    }

    private static ClassLoader open(String files) {
        StringBuilder path = new StringBuilder();
        for (int start = 0, end; start < files.length(); start = end + 1) {
            end = (files + ",").indexOf(',', start);
            String name = files.substring(start, end);
            path.append(start == 0 ? "" : ":").append(name.equals("base.apk") ? apk : folder + "/" + name);
        }
        return new DexClassLoader(path.toString(), folder + "/scratch", null, boot);
    }

    private static Object[] elements(ClassLoader loader) throws Exception {
        Object list = pathList(loader);
        return (Object[]) field(list.getClass(), "dexElements").get(list);
    }

    private static void setElements(Object[] first, Object[] second) throws Exception {
        Object[] all = (Object[]) Array.newInstance(first.getClass().getComponentType(), first.length + second.length);
        for (int i = 0; i < all.length; i++) {
            all[i] = i < first.length ? first[i] : second[i - first.length];
        }
        Object list = pathList(current);
        field(list.getClass(), "dexElements").set(list, all);
    }

    private static Object pathList(ClassLoader loader) throws Exception {
        return field(BaseDexClassLoader.class, "pathList").get(loader);
    }

    private static Field field(Class<?> owner, String name) throws Exception {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
