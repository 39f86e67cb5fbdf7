package android.database;

import java.util.ArrayList;
import java.util.List;

/** A cursor over rows in memory. */
public class MatrixCursor implements Cursor {
    private final String[] mColumnNames;
    private final List<Object[]> mRows = new ArrayList<Object[]>();
    private int mPosition = -1;

    public MatrixCursor(String[] columnNames) {
        mColumnNames = columnNames;
    }

    public void addRow(Object[] values) {
        if (values.length != mColumnNames.length) {
            throw new IllegalArgumentException(
                    "columnNames.length = " + mColumnNames.length + ", columnValues.length = " + values.length);
        }
        mRows.add(values.clone());
    }

    @Override
    public int getCount() {
        return mRows.size();
    }

    @Override
    public boolean moveToPosition(int position) {
        mPosition = Math.max(-1, Math.min(position, getCount()));
        return mPosition >= 0 && mPosition < getCount();
    }

    @Override
    public boolean moveToFirst() {
        return moveToPosition(0);
    }

    @Override
    public boolean moveToNext() {
        return moveToPosition(mPosition + 1);
    }

    @Override
    public int getColumnIndex(String name) {
        for (int i = 0; i < mColumnNames.length; i++) {
            if (mColumnNames[i].equalsIgnoreCase(name)) {
                return i;
            }
        }
        return -1;
    }

    @Override
    public int getColumnIndexOrThrow(String name) {
        int index = getColumnIndex(name);
        if (index < 0) {
            throw new IllegalArgumentException("column '" + name + "' does not exist");
        }
        return index;
    }

    @Override
    public String getString(int column) {
        Object value = mRows.get(mPosition)[column];
        return value == null ? null : value.toString();
    }

    @Override
    public int getInt(int column) {
        return (int) getLong(column);
    }

    @Override
    public long getLong(int column) {
        Object value = mRows.get(mPosition)[column];
        if (value == null) {
            return 0;
        }
        return value instanceof Number ? ((Number) value).longValue() : Long.parseLong(value.toString());
    }

    @Override
    public void close() {}
}
