package java.math;

public enum RoundingMode {
    UP, DOWN, CEILING, FLOOR, HALF_UP, HALF_DOWN, HALF_EVEN, UNNECESSARY;

    public static RoundingMode valueOf(int mode) {
        if (mode < 0 || mode >= values().length) {
            throw new IllegalArgumentException("Invalid rounding mode");
        }
        return values()[mode];
    }
}
