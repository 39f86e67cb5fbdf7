package java.lang;

import java.util.Random;

public final class Math {
    public static final double E = 2.718281828459045, PI = 3.141592653589793;

    private Math() {}

    public static native double sqrt(double a);
    public static native double cbrt(double a);
    public static native double sin(double a);
    public static native double cos(double a);
    public static native double tan(double a);
    public static native double asin(double a);
    public static native double acos(double a);
    public static native double atan(double a);
    public static native double exp(double a);
    public static native double log(double a);
    public static native double log10(double a);
    public static native double floor(double a);
    public static native double ceil(double a);
    public static native double rint(double a);
    public static native double abs(double a);
    public static native double pow(double a, double b);
    public static native double atan2(double a, double b);
    public static native double hypot(double a, double b);
    public static native double min(double a, double b);
    public static native double max(double a, double b);

    public static int abs(int a) { return a < 0 ? -a : a; }

    public static long abs(long a) { return a < 0 ? -a : a; }

    public static float abs(float a) { return (float) abs((double) a); }

    public static int min(int a, int b) { return a < b ? a : b; }

    public static long min(long a, long b) { return a < b ? a : b; }

    public static float min(float a, float b) { return (float) min((double) a, b); }

    public static int max(int a, int b) { return a > b ? a : b; }

    public static long max(long a, long b) { return a > b ? a : b; }

    public static float max(float a, float b) { return (float) max((double) a, b); }

    public static long round(double a) { return (long) floor(a + 0.5); }

    public static int round(float a) { return (int) floor(a + 0.5f); }

    public static double signum(double a) { return a > 0 ? 1 : a < 0 ? -1 : a; }

    public static double toRadians(double degrees) { return degrees / 180 * PI; }

    public static double toDegrees(double radians) { return radians * 180 / PI; }

    public static double random() { return new Random().nextDouble(); }

    public static float signum(float value) { return (float) signum((double) value); }
}
