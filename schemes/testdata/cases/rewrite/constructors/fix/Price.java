package app;

import patchproof.probe.Mark;

class Price extends Item {
    private final String note;

    Price(int index, long amount) {
        super(new StringBuilder("label ").append(countCall(index)), amount + 1);
        note = "" + Mark.VALUE;
    }

    Price(boolean isSecond) {
        this(!isSecond ? 1 : 2, 20L);
    }

    @Override
    String describe() {
        return super.describe() + " " + note;
    }
}
