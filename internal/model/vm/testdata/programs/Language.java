/** Checks the Java language's semantics. It prints nothing on a desktop JVM either. */
public class Language {
    static void same(Object got, Object want) {
        if (!got.equals(want)) throw new AssertionError(got + " is not " + want);
    }

    // Keeps javac from folding an expression.
    static int i(int x) { return x; }
    static long l(long x) { return x; }
    static double d(double x) { return x; }

    static void arithmetic() {
        same(i(Integer.MIN_VALUE) / i(-1), Integer.MIN_VALUE);
        same(i(-7) % 2, -1);
        same(i(-8) >>> i(33), 2147483644);
        same(10 - i(3), 7);
        same(l(1) << i(65), 2L);
        same(l(-1) >>> 60, 15L);
        same((int) d(1e20), Integer.MAX_VALUE);
        same((long) d(Double.NaN), 0L);
        same((long) (float) d(-1e30), Long.MIN_VALUE);
        same(d(5.5) % -2, 1.5);
        same(d(Double.NaN) < 0 || d(Double.NaN) >= 0, false);
        same((byte) i(200) + (char) i(-1) + (short) i(40000), -56 + 65535 - 25536);
    }

    static class Mixed {
        byte b = -3; long j = -5L << 40; char c = 65000; short s = -9; boolean z = true; float f = -1.5f; Object o = "o";
    }

    static void fieldsAndArrays() {
        Mixed m = new Mixed();
        m.b--;
        same("" + m.b + m.j + (int) m.c + m.s + m.z + m.f + m.o, "-4-549755813888065000-9true-1.5o");
        short[][] grid = {{1, -2, 3}, {}};
        same(grid[0].clone()[1] + grid[1].length, -2);
        try {
            Object[] strings = new String[1];
            strings[0] = m;
            same(1, 0);
        } catch (ArrayStoreException expected) {
        }
    }

    static String log = "";
    static class Parent { static { log += "P"; } String name() { return "parent"; } }
    static class Child extends Parent { static { log += "C"; } String name() { return super.name() + "'s child"; } }
    static class Faulty { static int x = 1 / i(0); }

    static void classes() {
        same(new Child().name() + log, "parent's childPC");
        for (Class<?> want : new Class<?>[] {ExceptionInInitializerError.class, NoClassDefFoundError.class}) {
            try {
                same(Faulty.x, "an error");
            } catch (LinkageError e) {
                same(e.getClass(), want);
            }
        }
    }

    static int control(int key) {
        try {
            switch (key) {
                case -1000: return 1;
                case 7: return ((int[]) null)[0];
                default: return 3;
            }
        } catch (NullPointerException e) {
            same(e.getStackTrace()[0].getMethodName(), "control");
            return 2;
        } finally {
            log += key;
        }
    }

    static int count;
    static volatile boolean started;

    static void threads() throws InterruptedException {
        final Object lock = new Object();
        Thread other = new Thread() {
            public void run() {
                started = true;
                for (int n = 0; n < 30000; n++) synchronized (lock) { count = i(count) + 1; }
            }
        };
        other.start();
        while (!started) {}
        for (int n = 0; n < 30000; n++) synchronized (lock) { count = i(count) + 1; }
        other.join();
        same(count, 60000);
    }

    public static void main(String[] args) throws Exception {
        arithmetic();
        fieldsAndArrays();
        classes();
        same("" + control(-1000) + control(7) + control(0) + log, "123PC-100070");
        threads();
    }
}
