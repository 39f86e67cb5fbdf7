package app;

public class Price {
    public static int round(int cents) {
        return cents / 100; // the bug: it truncates
    }

    public static int revision() {
        return 0;
    }
}
