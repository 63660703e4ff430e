// An order list as such apps are written: every row has state and handlers, and input renders the root again.
import {
  Button,
  Checkbox,
  Chip,
  Link,
  Table,
  TableBody,
  TableCell,
  TableRow,
  TextField,
  Typography,
} from '@mui/material';
import { memo, useState } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';

const ORDERS = Array.from({ length: 300 }, (_, index) => index + 1);

const Order = memo(({ number }) => {
  const [chosen, setChosen] = useState(false);
  const [amount, setAmount] = useState(`${number % 9}`);
  const toggle = () => setChosen(!chosen);
  return (
    <TableRow hover selected={chosen} onDoubleClick={toggle}>
      <TableCell>
        <Checkbox checked={chosen} onChange={toggle} slotProps={{ input: { 'aria-label': `Choose ${number}` } }} />
      </TableCell>
      <TableCell>
        <Link href={`#${number}`}>{`Customer ${number}`}</Link>
      </TableCell>
      <TableCell>
        <Chip label={chosen ? 'Chosen' : 'Open'} onClick={toggle} />
      </TableCell>
      <TableCell>
        <TextField size="small" label="Amount" value={amount} onChange={({ target }) => setAmount(target.value)} />
      </TableCell>
      <TableCell>
        <Button onClick={() => setAmount('0')}>{`Reset ${number}`}</Button>
      </TableCell>
    </TableRow>
  );
});

const placeProbe = (element) => element?.append(document.querySelector('template').content);

function App() {
  const [edits, setEdits] = useState(0);
  const count = () => setEdits(edits + 1);
  return (
    <main onClickCapture={count} onInputCapture={count}>
      <Typography variant="h5">{`Orders, ${edits} edits`}</Typography>
      <div ref={placeProbe} />
      <Table size="small">
        <TableBody>
          {ORDERS.map((number) => (
            <Order key={number} number={number} />
          ))}
        </TableBody>
      </Table>
    </main>
  );
}

flushSync(() => createRoot(document.getElementById('app')).render(<App />));
