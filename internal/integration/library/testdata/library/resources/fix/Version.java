package app;

import patchproof.probe.Mark;

public class Version {
    static String getName() {
        return "new " + Mark.VALUE;
    }
}
