package app;

import patchproof.probe.Mark;

public class Price {
    public static int round(int cents) {
        return (cents + 50) / 100;
    }

    public static int revision() {
        return Mark.VALUE; // replaced by a random value, so that only this patch can return it
    }
}
