import dalvik.system.DexClassLoader;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.Signature;
import java.text.SimpleDateFormat;
import java.util.Arrays;
import java.util.Date;
import java.util.Locale;
import java.util.TimeZone;

/** What the engine's tests run on a real VM: Checks METHOD ARG... prints the method's result. */
public final class Checks {
    private static String[] args;
    private static int[] nothing;

    public static void main(String[] all) throws Exception {
        args = Arrays.copyOfRange(all, 1, all.length);
        System.out.println(Checks.class.getDeclaredMethod(all[0]).invoke(null));
    }

    static Object format() {
        return String.format("%d %05x %s %.2f %,d", 42, 255, "s", 1.5, 1234567) + String.format(Locale.US, " %d", 7)
                + String.format(Locale.CHINA, " %d", 8);
    }

    static Object date() {
        SimpleDateFormat format = new SimpleDateFormat("EEE d MMM yyyy HH:mm", Locale.US);
        format.setTimeZone(TimeZone.getTimeZone("Asia/Shanghai"));
        return format.format(new Date(0));
    }

    static Object text() throws IOException {
        return "a12b".replaceAll("\\d+", "-") + "\u00e9".getBytes("utf8").length + "\u00e9".toUpperCase().equals("\u00c9")
                + new String("x".getBytes("UTF-16LE"), "UTF-16LE");
    }

    static Object crypto() throws Exception {
        Class<?> runtime = Class.forName("dalvik.system.VMRuntime");
        runtime.getMethod("setTargetSdkVersion", int.class).invoke(runtime.getMethod("getRuntime").invoke(null), Integer.parseInt(args[0]));
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(512);
        KeyPair keys = generator.generateKeyPair();
        Signature rsa = Signature.getInstance("SHA256withRSA");
        rsa.initSign(keys.getPrivate());
        rsa.update((byte) 1);
        byte[] signature = rsa.sign();
        rsa.initVerify(keys.getPublic());
        rsa.update((byte) 1);
        return Integer.toHexString(MessageDigest.getInstance("SHA-256").digest()[0] & 255) + rsa.verify(signature) + faults();
    }

    private static int deep(int n) {
        return deep(n + 1) + 1;
    }

    static Object faults() {
        String seen = "";
        try {
            seen += nothing.length;
        } catch (NullPointerException expected) {
            seen += " null";
        }
        try {
            seen += deep(0);
        } catch (StackOverflowError expected) {
            seen += " overflow";
        }
        return seen;
    }

    static Object wild() throws Exception {
        Class<?> unsafe = Class.forName("sun.misc.Unsafe");
        Field one = unsafe.getDeclaredField("THE_ONE");
        one.setAccessible(true);
        return unsafe.getMethod("getInt", Object.class, long.class).invoke(one.get(null), null, 8L);
    }

    static Object writable() {
        String writable = "";
        for (String dir : args) {
            try {
                new FileOutputStream(new File(dir, "written")).close();
                writable += dir;
            } catch (IOException refused) {
                writable += "-";
            }
        }
        return writable;
    }

    static Object exec() throws Exception {
        Process child = new ProcessBuilder(args).redirectErrorStream(true).start();
        InputStream output = child.getInputStream();
        while (output.read() >= 0) {}
        return child.waitFor();
    }

    /** Loads a jar with ANDROID_ROOT, where the VM looks for its compiler, set to a folder. */
    static Object load() throws Exception {
        Object os = Class.forName("libcore.io.Libcore").getField("os").get(null);
        Class.forName("libcore.io.Os").getMethod("setenv", String.class, String.class, boolean.class).invoke(os, "ANDROID_ROOT", args[0], true);
        return new DexClassLoader(args[1], args[2], null, Object.class.getClassLoader()).loadClass("Checks").getName();
    }
}
