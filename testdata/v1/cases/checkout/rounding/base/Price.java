package app;

public class Price {
    public static int tax() {
        return 10;
    }
}
