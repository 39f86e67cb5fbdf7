package app;

import patchproof.probe.Mark;

public class Price {
    public static int tax() {
        return Mark.VALUE;
    }
}
